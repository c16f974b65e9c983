"""The sandbox's replies against responses recorded from Google, in the folder that FIXER_RECORDINGS names."""

import pytest

from fixer.sandbox import demo_estate

HERE = "projects/acme-prod/locations/us-central1"
COMPUTE = "compute/compute/v1/projects/acme-prod"
DATASET = "bigquery/bigquery/v2/projects/acme-prod/datasets/d"
WORKBENCH = f"notebooks/v2/{HERE}-a/instances/research"
LABELS = {"labels": {"a": "b"}}
FIRST_LABELS = LABELS | {"labelFingerprint": "42WmSpB8rSM="}
ESTATE = {
    "compute/projects/acme-prod/global/images/x": {},
    "compute/projects/acme-prod/global/addresses/x": {},
    "compute/projects/acme-prod/regions/us-central1/addresses/x": {},
    "compute/projects/acme-prod/regions/us-central1/forwardingRules/x": {},
    "compute/projects/acme-prod/zones/us-central1-a/instances/x": {},
    "storage/projects/_/buckets/x": {"_project": "acme-prod"},
    "bigquery/projects/acme-prod/datasets/d/tables/x": {},
    "pubsub/projects/acme-prod/topics/x": {},
    "pubsub/projects/acme-prod/subscriptions/x": {},
    "secretmanager/projects/acme-prod/secrets/x": {},
    "bigtableadmin/projects/acme-prod/instances/x": {},
    "dns/projects/acme-prod/managedZones/x": {},
    f"cloudkms/{HERE}/keyRings/r/cryptoKeys/x": {},
    f"artifactregistry/{HERE}/repositories/x": {},
    f"redis/{HERE}/instances/x": {},
    f"container/{HERE}/clusters/x": {},
}
MASK = "?updateMask=labels"
REQUESTS = {
    "compute-disk-setlabels": ("POST", f"{COMPUTE}/zones/us-central1-a/disks/scratch/setLabels", FIRST_LABELS),
    "compute-instance-setlabels": ("POST", f"{COMPUTE}/zones/us-central1-a/instances/x/setLabels", FIRST_LABELS),
    "compute-image-setlabels": ("POST", f"{COMPUTE}/global/images/x/setLabels", FIRST_LABELS),
    "compute-snapshot-setlabels": ("POST", f"{COMPUTE}/global/snapshots/web-1-daily/setLabels", FIRST_LABELS),
    "compute-address-setlabels": ("POST", f"{COMPUTE}/regions/us-central1/addresses/x/setLabels", FIRST_LABELS),
    "compute-forwardingrule-setlabels": (
        "POST",
        f"{COMPUTE}/regions/us-central1/forwardingRules/x/setLabels",
        FIRST_LABELS,
    ),
    "compute-disk-aggregated": ("GET", f"{COMPUTE}/aggregated/disks"),
    "compute-disk-list-after": ("GET", f"{COMPUTE}/zones/us-central1-a/disks"),
    "compute-address-aggregated": ("GET", f"{COMPUTE}/aggregated/addresses"),
    "compute-snapshot-list-before": ("GET", f"{COMPUTE}/global/snapshots"),
    "compute-snapshot-get-after": ("GET", f"{COMPUTE}/global/snapshots/web-1-daily"),
    "error-404-compute": ("GET", f"{COMPUTE}/global/firewalls/x"),
    "error-403-api-disabled-errorinfo": ("GET", "spanner/v1/projects/acme-prod/instances"),
    "error-403-api-disabled-legacy": ("GET", "sqladmin/sql/v1beta4/projects/acme-prod/instances"),
    "error-400-gke-fingerprint": ("POST", f"container/v1/{HERE}/clusters/x:setResourceLabels", {}),
    "workbench-get-before": ("GET", WORKBENCH),
    "workbench-list-all-locations": ("GET", "notebooks/v2/projects/acme-prod/locations/-/instances"),
    "workbench-patch-metadata": ("PATCH", WORKBENCH + MASK, LABELS),
    "bucket-patch": ("PATCH", "storage/storage/v1/b/x", LABELS),
    "bq-dataset-list": ("GET", DATASET.removesuffix("/d")),
    "bq-dataset-patch": ("PATCH", DATASET, LABELS),
    "bq-table-patch": ("PATCH", f"{DATASET}/tables/x", LABELS),
    "pubsub-topic-list": ("GET", "pubsub/v1/projects/acme-prod/topics"),
    "pubsub-subscription-patch": ("GET", "pubsub/v1/projects/acme-prod/subscriptions/x"),
    "secret-patch": ("PATCH", f"secretmanager/v1/projects/acme-prod/secrets/x{MASK}", LABELS),
    "kms-key-patch": ("PATCH", f"cloudkms/v1/{HERE}/keyRings/r/cryptoKeys/x{MASK}", LABELS),
    "artifact-repo-patch": ("PATCH", f"artifactregistry/v1/{HERE}/repositories/x{MASK}", LABELS),
    "redis-patch": ("PATCH", f"redis/v1/{HERE}/instances/x{MASK}", LABELS),
    "bigtable-patch": ("PATCH", f"bigtableadmin/v2/projects/acme-prod/instances/x{MASK}", LABELS),
    "dns-zone-patch": ("PATCH", "dns/dns/v1/projects/acme-prod/managedZones/x", LABELS),
}
# Fields that a client steers by, which the sandbox must send wherever Google did; and those whose value must match.
NEEDED = {
    "name",
    "id",
    "selfLink",
    "etag",
    "labelFingerprint",
    "metageneration",
    "items",
    "error",
    "errors",
    "response",
}
SAME = {"kind", "done", "status", "code", "reason", "domain", "operationType"}


def differences(ours, theirs, path=""):
    if type(ours) is not type(theirs):
        yield f"{path}: {ours!r} against {theirs!r}"
    elif isinstance(ours, list) and theirs:
        yield from differences(ours[0], theirs[0], f"{path}[0]")
    elif isinstance(ours, dict):
        yield from (f"{path}.{key}: missing" for key in (theirs.keys() - ours.keys()) & (NEEDED | SAME))
        for key in ours.keys() & theirs.keys():
            if key in SAME and ours[key] != theirs[key]:
                yield f"{path}.{key}: {ours[key]!r} against {theirs[key]!r}"
            yield from differences(ours[key], theirs[key], f"{path}.{key}")


@pytest.fixture
def api(serve):
    estate = {"//" + name.replace("/", ".googleapis.com/", 1): body for name, body in ESTATE.items()}
    return serve(demo_estate() | estate, disabled={("spanner", "acme-prod"), ("sqladmin", "acme-prod")})


@pytest.mark.parametrize("name", REQUESTS)
def test_the_reply_has_the_recorded_shape(recorded, api, name):
    assert list(differences(api.send(*REQUESTS[name]).body, recorded(name))) == []


def test_a_gke_operation_has_the_recorded_fields(recorded, api):
    cluster = f"container/v1/{HERE}/clusters/x"
    operation = api.ok(
        "POST", f"{cluster}:setResourceLabels", {"labelFingerprint": api.get(cluster)["labelFingerprint"]}
    )
    assert operation.keys() == recorded("gke-setlabels").keys()


def test_a_recorded_resource_is_served_back_as_it_was(recorded, serve):
    body = recorded("workbench-get-after")
    served = serve({f"//notebooks.googleapis.com/{body['name']}": body}).get(f"notebooks/v2/{body['name']}")
    assert served == body | {"updateTime": served["updateTime"]}
