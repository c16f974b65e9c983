"""What sets each of the other services apart."""

import pytest

HERE = "projects/p/locations/us-central1"
LITE = "us-central1-pubsublite/v1/admin/projects/acme-prod/locations/us-central1"
OLD, NEW = {"keep": "1", "drop": "2"}, {"keep": "1", "add": "3"}


def named(address: str) -> str:
    host, _, relative = address.split("/", 2)
    return f"//{host.removeprefix('us-central1-')}.googleapis.com/{relative}"


# The address, the body field that wraps the resource with the one that holds the mask, and the kind of reply.
MASKED = [
    ("pubsub/v1/projects/p/topics/x", ("topic", "updateMask"), "resource"),
    ("pubsub/v1/projects/p/subscriptions/x", ("subscription", "updateMask"), "resource"),
    ("spanner/v1/projects/p/instances/x", ("instance", "fieldMask"), "operation"),
    ("secretmanager/v1/projects/p/secrets/x", None, "resource"),
    ("bigtableadmin/v2/projects/p/instances/x", None, "operation"),
    ("dataproc/v1/projects/p/regions/us-central1/clusters/x", None, "operation"),
    (f"run/v2/{HERE}/services/x", None, "operation"),
    (f"cloudfunctions/v2/{HERE}/functions/x", None, "operation"),
    (f"cloudkms/v1/{HERE}/keyRings/r/cryptoKeys/x", None, "resource"),
    (f"artifactregistry/v1/{HERE}/repositories/x", None, "resource"),
    (f"redis/v1/{HERE}/instances/x", None, "operation"),
    (f"file/v1/{HERE}/instances/x", None, "operation"),
    (f"composer/v1/{HERE}/environments/x", None, "operation"),
    (f"alloydb/v1/{HERE}/clusters/x", None, "operation"),
    (f"us-central1-aiplatform/v1/{HERE}/endpoints/x", None, "resource"),
    (f"workflows/v1/{HERE}/workflows/x", None, "operation"),
    (f"certificatemanager/v1/{HERE}/certificates/x", None, "operation"),
    (f"eventarc/v1/{HERE}/triggers/x", None, "operation"),
]


@pytest.mark.parametrize(("address", "wrapper", "reply"), MASKED)
def test_a_masked_patch_replaces_the_labels(serve, address, wrapper, reply):
    api = serve({named(address): {"labels": OLD}})
    if wrapper:
        result = api.ok("PATCH", address, {wrapper[0]: {"labels": NEW}, wrapper[1]: "labels"})
    else:
        result = api.ok("PATCH", f"{address}?updateMask=labels", {"labels": NEW})
    if reply == "operation":
        result = api.get("/".join([*address.split("/")[:2], result["name"]]))["response"]
    assert result["labels"] == NEW
    assert list(api.get(address.removesuffix("/x")).values()) == [[api.get(address)]]


def test_masked_maps_can_be_made_to_merge(serve):
    address = f"redis/v1/{HERE}/instances/x"
    api = serve({named(address): {"labels": OLD}}, masked_maps="merge")
    api.ok("PATCH", f"{address}?updateMask=labels", {"labels": NEW})
    assert api.get(address)["labels"] == OLD | NEW


def test_the_standard_methods_on_an_api_with_no_rules_of_its_own(serve):
    api, triggers = serve({}), f"eventarc/v1/{HERE}/triggers"
    api.ok("POST", f"{triggers}?triggerId=x&validateOnly=true", {})
    assert api.box.snapshot() == {}
    api.ok("POST", f"{triggers}?triggerId=x", {"channel": "a", "labels": OLD})
    etag = api.get(f"{triggers}/x")["etag"]
    api.ok("PATCH", f"{triggers}/x", {"channel": "b", "etag": etag})
    assert api.get(f"{triggers}/x").items() >= {"channel": "b", "labels": OLD}.items()
    assert api.send("PATCH", f"{triggers}/x?updateMask=channel", {"etag": etag}).error == (409, "ABORTED")
    assert api.send("PATCH", f"{triggers}/x?updateMask=labels", {"labels": {"keep": None}}).status == 400
    api.ok("DELETE", f"{triggers}/x")
    assert api.get(triggers) == {}


@pytest.mark.parametrize(
    ("name", "address", "condition"),
    [
        ("//storage.googleapis.com/projects/_/buckets/b", "storage/storage/v1/b/b", "?ifMetagenerationMatch=1"),
        ("//bigquery.googleapis.com/projects/p/datasets/d", "bigquery/bigquery/v2/projects/p/datasets/d", ""),
        (
            "//bigquery.googleapis.com/projects/p/datasets/d/tables/t",
            "bigquery/bigquery/v2/projects/p/datasets/d/tables/t",
            "",
        ),
    ],
)
def test_storage_and_bigquery_merge_under_a_precondition(serve, name, address, condition):
    api = serve({name: {"_project": "p", "labels": OLD}})
    headers = {} if condition else {"If-Match": api.get(address)["etag"]}
    request = ("PATCH", address + condition, {"labels": {"add": "3", "drop": None}}, headers)
    assert api.ok(*request)["labels"] == NEW
    assert api.send(*request).error == (412, "conditionNotMet")


def test_buckets_are_listed_by_owner_and_unreachable_ones_named_on_request(serve):
    bucket = "//storage.googleapis.com/projects/_/buckets/"
    estate = {"a": {"_project": "p"}, "b": {"_project": "q"}, "c": {"_project": "p", "location": "EU"}}
    api = serve({bucket + name: body for name, body in estate.items()}, unreachable={"eu"})
    page = api.get("storage/storage/v1/b?project=p&returnPartialSuccess=true")
    assert ([item["name"] for item in page["items"]], page["unreachable"]) == (["a"], ["projects/_/buckets/c"])
    assert api.send("GET", "storage/storage/v1/b?project=p").status == 503


def test_dataset_access(serve):
    conditional = {"role": "READER", "userByEmail": "a@example.com", "condition": {"expression": "true"}}
    api = serve({"//bigquery.googleapis.com/projects/p/datasets/d": {"access": [conditional]}})
    dataset, patch = "bigquery/bigquery/v2/projects/p/datasets/d", {"access": [{"role": "OWNER"}], "labels": NEW}
    assert "withcond" in api.get(dataset)["access"][0]["role"]
    assert not {"etag", "access"} & api.get(dataset.removesuffix("/d"))["datasets"][0].keys()
    assert api.send("PATCH", dataset, patch).status == 400
    assert api.ok("PATCH", f"{dataset}?updateMode=UPDATE_METADATA", patch | {"labels": OLD})["access"] == [conditional]
    after = api.ok("PATCH", f"{dataset}?updateMode=UPDATE_ACL&accessPolicyVersion=3", patch)
    assert (after["access"], after["labels"]) == (patch["access"], OLD)


def test_cloud_sql(serve):
    address = "sqladmin/v1/projects/p/instances/x"
    api = serve({named(address): {"settings": {"userLabels": OLD}}}, operation_seconds=1)
    patch = {"settings": {"userLabels": {"add": "3", "drop": None}, "settingsVersion": "1"}}
    operation = api.ok("PATCH", address, patch)
    assert api.send("PATCH", address, patch).error == (409, "operationInProgress")
    api.now = 1
    assert api.get(f"sqladmin/v1/projects/p/operations/{operation['name']}")["status"] == "DONE"
    assert api.get(address)["settings"]["userLabels"] == NEW
    assert api.send("PATCH", address, patch).status == 412
    api.box.options.unreachable = {"us-central1"}
    assert api.get(address.removesuffix("/x"))["warnings"][0]["code"] == "REGION_UNREACHABLE"


def test_gke(serve):
    address = f"container/v1/{HERE}/clusters/x"
    api = serve({named(address): {"resourceLabels": OLD}}, unreachable={"us-east1-b"})
    body = {"resourceLabels": NEW, "labelFingerprint": api.get(address)["labelFingerprint"]}
    operation = api.ok("POST", f"{address}:setResourceLabels", body)
    assert api.get(f"container/v1/{HERE}/operations/{operation['name']}")["status"] == "DONE"
    assert api.send("POST", f"{address}:setResourceLabels", body).error == (400, "FAILED_PRECONDITION")
    page = api.get("container/v1/projects/p/locations/-/clusters")
    assert (page["clusters"][0]["resourceLabels"], page["missingZones"]) == (NEW, ["us-east1-b"])


@pytest.mark.parametrize(("removes", "labels"), [(True, NEW), (False, OLD | NEW)])
def test_dns_merges(serve, removes, labels):
    api = serve({"//dns.googleapis.com/projects/p/managedZones/z": {"labels": OLD}}, dns_null_removes=removes)
    zone = "dns/dns/v1/projects/p/managedZones/z"
    operation = api.ok("PATCH", zone, {"labels": {"add": "3", "drop": None}})
    assert api.get(f"{zone}/operations/{operation['id']}")["status"] == "done"
    assert api.get(zone)["labels"] == labels


def test_composer_masks_single_keys_and_one_kind_of_change(serve):
    address = f"composer/v1/{HERE}/environments/x"
    api = serve({named(address): {"labels": OLD}})
    api.ok("PATCH", f"{address}?updateMask=labels.add,labels.drop", {"labels": {"add": "3"}})
    assert api.get(address)["labels"] == NEW
    assert api.send("PATCH", f"{address}?updateMask=labels.add,config.nodeCount", {}).status == 400


def test_a_new_cloud_run_template_is_a_new_revision_unless_its_name_is_fixed(serve):
    free, fixed = (f"run/v2/{HERE}/services/{name}" for name in ("free", "fixed"))
    api = serve({named(free): {}, named(fixed): {"template": {"revision": "fixed-1"}}})
    api.ok("PATCH", f"{free}?updateMask=template.labels", {"template": {"labels": NEW}})
    assert [revision.get("labels") for revision in api.get(f"{free}/revisions")["revisions"]] == [None, NEW]
    assert api.send("PATCH", f"{fixed}?updateMask=template.labels", {"template": {"labels": NEW}}).status == 409


def test_a_cloud_run_job_is_replaced_whole(serve):
    address = f"run/v2/{HERE}/jobs/x"
    api = serve({named(address): {"client": "gcloud"}})
    api.ok("PATCH", address, {"labels": NEW})
    assert (api.get(address)["labels"], api.get(address).get("client")) == (NEW, None)


def test_keys_are_found_through_locations_and_key_rings(serve):
    api = serve({"//cloudkms.googleapis.com/projects/p/locations/europe/keyRings/r/cryptoKeys/k": {}})
    locations = "cloudkms/v1/projects/p/locations"
    assert api.send("GET", f"{locations}/-/keyRings").status == 400
    assert "europe" in [location["locationId"] for location in api.get(locations)["locations"]]
    assert len(api.get(f"{locations}/europe/keyRings")["keyRings"]) == 1
    assert api.send("GET", f"{locations}/europe/keyRings/other/cryptoKeys").status == 404


def test_a_name_that_comes_back_with_the_project_number_can_be_read(serve):
    api = serve({"//secretmanager.googleapis.com/projects/p/secrets/s": {}})
    secret = api.get("secretmanager/v1/projects/p/secrets/s")
    assert secret["name"].split("/")[1].isdigit()
    assert api.get(f"secretmanager/v1/{secret['name']}") == secret


def test_a_regional_lite_topic_needs_its_host_and_a_reservation(api):
    reservation = "projects/acme-prod/locations/us-central1/reservations/r"
    topic, create = api.get(f"{LITE}-a/topics/events"), f"{LITE}/topics?topicId=t"
    assert "reservation" in api.send("POST", create, topic).message
    topic["reservationConfig"] = {"throughputReservation": reservation}
    assert api.send("POST", create, topic).status == 404
    api.ok("POST", f"{LITE}/reservations?reservationId=r", {"throughputCapacity": 8})
    assert "us-central1-pubsublite" in api.send("POST", create.removeprefix("us-central1-"), topic).message
    name = api.ok("POST", create, topic)["name"]
    assert api.get(f"{LITE}/reservations/r/topics") == {"topics": [name]}
    shrink = api.send("PATCH", f"{LITE}/topics/t?updateMask=partitionConfig.count", {"partitionConfig": {"count": 1}})
    assert shrink.status == 400


def test_the_hierarchy_is_listed_by_parent(serve):
    estate = {
        "folders/1": {"parent": "organizations/9"},
        "folders/2": {"parent": "folders/1"},
        "projects/live": {"parent": "folders/2"},
        "projects/going": {"parent": "folders/2", "state": "DELETE_REQUESTED"},
    }
    api, root = (
        serve({f"//cloudresourcemanager.googleapis.com/{k}": v for k, v in estate.items()}),
        "cloudresourcemanager/v3",
    )
    assert [folder["name"] for folder in api.get(f"{root}/folders?parent=folders/1")["folders"]] == ["folders/2"]
    assert [project["projectId"] for project in api.get(f"{root}/projects?parent=folders/2")["projects"]] == ["live"]
    assert len(api.get(f"{root}/projects?parent=folders/2&showDeleted=true")["projects"]) == 2
    assert api.get(f"{root}/projects?parent=organizations/9") == {}
    assert api.send("GET", f"{root}/projects?parent=folders/3").status == 403


def test_a_project_that_is_only_mentioned_exists(serve):
    api = serve(missing_permissions={"b"}, disabled={("redis", "acme-prod")})
    project = "cloudresourcemanager/v3/projects/acme-prod"
    operation = api.ok("PATCH", f"{project}?updateMask=labels", {"labels": NEW, "etag": api.get(project)["etag"]})
    assert api.get(f"cloudresourcemanager/v3/{operation['name']}")["response"]["labels"] == NEW
    assert api.ok("POST", f"{project}:testIamPermissions", {"permissions": ["a", "b"]}) == {"permissions": ["a"]}
    services = "serviceusage/v1/projects/acme-prod/services"
    assert [api.get(f"{services}/{name}.googleapis.com")["state"] for name in ("redis", "dns")] == [
        "DISABLED",
        "ENABLED",
    ]
    assert api.send("GET", f"{project}-typo").status == 403
