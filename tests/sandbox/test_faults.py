import pytest
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from fixer.sandbox import Fault

PROJECT = "compute/compute/v1/projects/acme-prod"
DISKS = f"{PROJECT}/zones/us-central1-a/disks"
DISK, VM = f"{DISKS}/scratch", f"{PROJECT}/zones/us-central1-a/instances/web-1"
NAME = "//compute.googleapis.com/projects/acme-prod/zones/us-central1-a/disks/scratch"
RUNTIME = "notebooks/v1/projects/acme-prod/locations/us-central1/runtimes/analysis"


@pytest.mark.parametrize(
    ("effect", "status", "text"),
    [
        ("500", 500, "backendError"),
        ("502-html", 502, "<html>"),
        ("200-html", 200, "<html>"),
        ("503", 503, "unavailable"),
        ("429", 429, "RATE_LIMIT_EXCEEDED"),
        ("429-retry-info", 429, "'retryDelay': '2.5s'"),
        ("rate-limit", 403, "rateLimitExceeded"),
        ("concurrent-operations", 403, "CONCURRENT_OPERATIONS_QUOTA_EXCEEDED"),
        ("busy", 400, "resourceNotReady"),
        ("denied", 403, "forbidden"),
        ("401", 401, "UNAUTHENTICATED"),
        ("ignore", 200, "'status': 'DONE'"),
        ("operation-error", 200, "OPERATION_FAILED"),
        ("operation-conflict", 200, "CONDITION_NOT_MET"),
        ("operation-stuck", 200, "RUNNING"),
    ],
)
def test_faults_that_change_nothing(api, effect, status, text):
    before = api.box.snapshot()
    api.box.faults.append(Fault(effect, writes_only=True, retry_after=2.5))
    answer = api.set_labels(DISK, {"a": "b"})
    api.now = 1e6
    assert answer.status == status
    assert text in str(answer.body)
    assert answer.headers.get("retry-after") == (None if effect == "429-retry-info" else "2.5")
    assert api.box.snapshot() == before


@pytest.mark.parametrize(("effect", "written"), [("drop", False), ("lose-reply", True)])
def test_a_connection_closed_without_a_reply(api, effect, written):
    api.box.faults.append(Fault(effect, "*.setLabels"))
    with pytest.raises(ProtocolError):
        api.set_labels(DISK, {"a": "b"})
    assert ("labels" in api.box.get(NAME)) == written


def test_a_hung_request_holds_up_no_other(api):
    api.box.faults.append(Fault("hang", resource="*/scratch"))
    with pytest.raises(ReadTimeoutError):
        api.send("GET", DISK, timeout=0.02)
    assert api.send("GET", VM).status == 200


def test_a_failed_operation_leaves_no_trace(api):
    before = api.box.snapshot()
    api.box.faults.append(Fault("operation-error"))
    assert "error" in api.poll(api.ok("POST", f"{VM}/stop"))
    assert "error" in api.poll(api.ok("POST", DISKS, {"name": "new"}))
    assert api.box.snapshot() == before


def test_a_rival_wins_the_race(api):
    api.box.faults.append(Fault("rival", writes_only=True, times=1))
    assert api.set_labels(DISK, {"a": "b"}).status == 412
    assert api.box.rival_labels == {NAME: api.get(DISK)["labels"]}


def test_skip_and_times(api):
    api.box.faults.append(Fault("503", skip=1, times=2))
    assert [api.send("GET", DISK).status for _ in range(4)] == [200, 503, 503, 200]


def test_chance_follows_the_seed(serve):
    def statuses(seed):
        api = serve(seed=seed)
        api.box.faults.append(Fault("503", probability=0.5))
        return [api.send("GET", DISK).status for _ in range(20)]

    assert statuses(1) == statuses(1) != statuses(2)


def test_empty_pages_lead_on(serve):
    api = serve(page_size=2)
    api.box.faults.append(Fault("empty-page", skip=1, times=2))
    pages = api.pages(DISKS)
    assert [len(page.get("items", ())) for page in pages] == [2, 0, 0, 1]
    assert len({page.get("nextPageToken") for page in pages}) == 4


def test_a_page_token_that_repeats(api):
    api.box.faults.append(Fault("repeat-page-token", times=1))
    token = api.get(DISKS)["nextPageToken"]
    assert api.get(f"{DISKS}?pageToken={token}")["nextPageToken"] == token


def test_an_unknown_effect_is_refused():
    with pytest.raises(ValueError, match="lose-reply"):
        Fault("lost-reply")


def writes(api, count):
    return [api.set_labels(DISK, {}).status for _ in range(count)]


def test_a_smooth_rate_refills_as_time_passes(serve):
    api = serve(write_rate=2)
    assert writes(api, 3) == [200, 200, 403]
    api.now = 0.5
    assert writes(api, 2) == [200, 403]
    api.box.options.throttled_projects = {"another"}
    assert writes(api, 1) == [200]


def test_a_quota_refills_on_the_minute_for_each_api(serve):
    api = serve(writes_per_minute=1)
    assert writes(api, 1) == [200]
    api.now = 59
    assert api.set_labels(DISK, {}).error == (403, "rateLimitExceeded")
    assert [api.send("PATCH", f"{RUNTIME}?updateMask=labels", {}).status for _ in range(2)] == [200, 429]
    api.now = 60
    assert writes(api, 2) == [200, 403]


def test_a_disabled_api_names_its_consumer(serve):
    api = serve(disabled={("notebooks", "acme-prod")})
    info = api.send("GET", RUNTIME).body["error"]["details"][-1]
    consumer = api.get("cloudresourcemanager/v3/projects/acme-prod")["name"]
    assert (info["reason"], info["metadata"]["consumer"]) == ("SERVICE_DISABLED", consumer)


@pytest.mark.parametrize(("subject", "other"), [(NAME, 200), ("acme-prod", 403)])
def test_denied(serve, subject, other):
    api = serve(denied={subject})
    assert (api.send("GET", DISK).error, api.send("GET", VM).status) == ((403, "forbidden"), other)


def test_tokens(serve):
    api = serve(tokens={"good"})
    sent = ({}, {"Authorization": "Bearer bad"}, {"Authorization": "Bearer good"})
    assert [api.send("GET", DISK, headers=headers).status for headers in sent] == [401, 401, 200]
