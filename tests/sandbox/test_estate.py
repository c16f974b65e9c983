import pytest

from fixer.sandbox import EstateError, Sandbox, demo_estate, environment

ZONE = "//compute.googleapis.com/projects/acme-prod/zones/us-central1-a"
DISK = f"{ZONE}/disks/web-1"


def test_the_server_completes_partial_bodies():
    box = Sandbox(demo_estate())
    disk, vm = box.get(DISK), box.get(f"{ZONE}/instances/web-1")
    assert (disk["sizeGb"], disk["status"], disk["users"]) == ("20", "READY", [vm["selfLink"]])
    assert [attached["source"] for attached in vm["disks"] if attached["boot"]] == [disk["selfLink"]]
    assert (
        box.get("//compute.googleapis.com/projects/acme-prod/global/snapshots/web-1-daily")["sourceDiskId"]
        == disk["id"]
    )


def test_equal_estates_give_equal_resources_in_any_order():
    assert Sandbox(demo_estate()).snapshot() == Sandbox(dict(reversed(demo_estate().items()))).snapshot()


def test_yaml_scalars_become_text_and_empty_fields_go():
    box = Sandbox({DISK: {"labels": {"code": 1, "on": True, 7: "x"}, "description": 5}, f"{DISK}b": {"labels": {}}})
    assert box.get(DISK)["labels"] == {"code": "1", "on": "true", "7": "x"}
    assert box.get(DISK)["description"] == "5"
    assert "labels" not in box.get(f"{DISK}b")
    assert box.get(f"{DISK}b")["labelFingerprint"] == "42WmSpB8rSM="


@pytest.mark.parametrize(
    ("name", "body", "message"),
    [
        (DISK, {"lables": {}}, 'Did you mean "labels"'),
        (DISK, {"sizeGb": "big"}, "sizeGb.*not an integer"),
        (DISK, {"status": "FINE"}, "not one of"),
        (DISK, ["labels"], "must be a mapping"),
        ("web-1", {}, "Not a full resource name"),
        (DISK.replace("compute", "compote"), {}, 'Did you mean "compute"'),
        (DISK.replace("disks", "discs"), {}, r'Did you mean "projects/\*/zones/\*/disks/\*"'),
        ("//storage.googleapis.com/projects/_/buckets/b", {}, "_project"),
    ],
)
def test_an_impossible_resource_is_refused(name, body, message):
    with pytest.raises(EstateError, match=message):
        Sandbox({name: body})


def test_put_recreates_and_update_does_not():
    box = Sandbox(demo_estate())
    first = box.get(DISK)
    box.update(DISK, {"labels": {"owner": None, "x": "y"}})
    updated = box.get(DISK)
    assert updated["labels"] == {"env": "prod", "team": "data", "x": "y"}
    assert updated["id"] == first["id"]
    assert updated["labelFingerprint"] != first["labelFingerprint"]
    box.put(DISK, first)
    assert {key for key, value in box.get(DISK).items() if value != first[key]} == {"id", "creationTimestamp"}


def test_deleting_a_vm_frees_its_disks():
    box = Sandbox(demo_estate())
    box.delete(f"{ZONE}/instances/web-1")
    assert box.get(f"{ZONE}/instances/web-1") is None
    assert "users" not in box.get(DISK)


def test_what_is_handed_out_is_a_copy():
    box = Sandbox(demo_estate())
    box.get(DISK)["labels"].clear()
    box.snapshot()[DISK]["labels"].clear()
    demo_estate()[DISK]["labels"].clear()
    assert box.get(DISK)["labels"] == demo_estate()[DISK]["labels"] != {}


def test_every_endpoint_in_the_environment_is_the_sandbox():
    url = "http://127.0.0.1:1"
    endpoints = {name: value for name, value in environment(url).items() if "ENDPOINT" in name}
    assert all(value.startswith(url) for value in endpoints.values())
    assert endpoints["CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE"] == f"{url}/compute.googleapis.com/compute/v1/"
