"""The process dies, or is told to stop, in the middle of a run."""

import random
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from fixer.sandbox import demo_estate
from tests.execute.fleet import AFTER, GPU, SWEEP, VM, ZONE, disk, disks, labels, state

POLICIES = "//compute.googleapis.com/projects/acme/regions/us-central1/resourcePolicies"
SCHEDULED = {
    f"{POLICIES}/daily": {},
    f"{POLICIES}/hourly": {},
    disk(0): {"resourcePolicies": ["projects/acme/regions/us-central1/resourcePolicies/daily"]},
    f"{ZONE}/instances/vm": {"disks": [{"source": "d0000", "boot": True}]},
}
JOBS = {
    "labels": (disks(130), SWEEP),
    "gpu": (demo_estate(), GPU),
    "schedule": (SCHEDULED, ("run", "boot-disk-schedule", "--project", "acme", "--set", "schedule=hourly")),
}
CONSENT = "--allow-downtime"


def signalled(box, command, number, at):
    """Run fixer, and send it a signal on the `at`th request from its first write on."""
    seen = []
    started = threading.Event()

    def count(exchange):
        if seen or exchange.write:
            seen.append(exchange)
        if len(seen) == at and started.wait():
            process.send_signal(number)
            if number == signal.SIGKILL:
                process.wait()

    box.after_request = count
    arguments = [sys.executable, "-m", "fixer", *command, "--commit", "--yes"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        started.set()
        output = process.stdout.read()
    box.after_request = None
    return process.returncode, output


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("job", JOBS)
def test_after_a_kill_resume_finishes_the_run_and_undo_takes_it_back(cli, sandbox, tmp_path, job, seed):
    estate, command = JOBS[job]
    undisturbed = sandbox(estate)
    before = state(undisturbed)
    assert cli.commit(*command).code == 0
    span = len(undisturbed.requests) - undisturbed.requests.index(undisturbed.writes[0])
    shutil.rmtree(tmp_path / "state")
    # Each seed takes a point in its own quarter of the run.
    at = 1 + int((seed + random.Random(f"{job}{seed}").random()) / 4 * (span - 3))

    for recovery, goal in (("resume", state(undisturbed)), ("undo", before)):
        box = sandbox(estate)
        assert signalled(box, command, signal.SIGKILL, at)[0] == -signal.SIGKILL
        assert cli.commit(recovery, "latest", CONSENT).code == 0
        assert state(box) == goal
        assert cli.commit("undo", "latest", CONSENT).code == 0
        assert state(box) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_new_writes_and_says_how_to_resume(cli, sandbox, number):
    box = sandbox(disks(40), latency=0.01)
    code, output = signalled(box, (*SWEEP, "--concurrency", "2"), number, 3)
    [run] = cli.preview("history").json["runs"]
    assert (code, f"fixer resume {run['run']} --commit" in output) == (130, True)
    assert 0 < len(box.writes) < 40
    ran = cli.commit("resume", run["run"])
    assert (ran.json["run"], ran.outcomes, labels(box), len(box.writes)) == (
        run["run"],
        {"fixed": 40},
        [AFTER] * 40,
        40,
    )


def test_a_signal_leaves_no_machine_stopped(sandbox):
    box = sandbox(operation_seconds=0.1)
    assert signalled(box, GPU, signal.SIGTERM, 1)[0] == 130
    assert (box.writes[0].method_id, box.get(VM)["status"]) == ("compute.instances.stop", "RUNNING")
