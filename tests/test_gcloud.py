"""fixer beside Google's own programs: gcloud, and the Pub/Sub emulator that ships with it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

GCLOUD = r"""
mkfifo ready
fixer sandbox >ready &
trap 'kill $!' EXIT
eval "$(sed '/^# Then try/q' ready)"
export CLOUDSDK_CORE_PROJECT=acme-prod
fixer run boot-disk-labels web-1 --set labels.team=ml --commit --yes >&2
gcloud compute disks list --format='csv[no-heading](name,labels.team)' | sort
gcloud compute disks add-labels scratch --zone us-central1-a --labels by=gcloud >&2
fixer run labels scratch --kind compute.disk --set labels.by=fixer | grep labels.by
"""

EMULATOR = r"""
java -jar "$1" --host=127.0.0.1 --port=8085 >log 2>&1 &
trap 'kill $!' EXIT
until grep -q "Server started" log; do kill -0 $!; sleep 0.1; done
export CLOUDSDK_API_ENDPOINT_OVERRIDES_PUBSUB=http://127.0.0.1:8085/
api() { curl -sSf -H 'content-type: application/json' "http://127.0.0.1:8085/v1/projects/acme/$1" "${@:2}"; }
api topics/events -X PUT -d '{}' >&2
api subscriptions/mail -X PUT -d '{"topic": "projects/acme/topics/events", "ackDeadlineSeconds": 10}' >&2
commit() { fixer "$@" --commit --yes --format json || echo "exit $?" >&2; }
commit run deadline.yaml --project acme >fixed.json
api subscriptions/mail >after.json
commit undo latest >undone.json
api subscriptions/mail >restored.json
commit run labels projects/acme/subscriptions/mail --set labels.team=ml >labels.json
"""
DEADLINE = """\
version: 1
name: deadline
select: {kind: pubsub.subscription}
steps:
  - ensure: {ackDeadlineSeconds: 60}
"""
SDK = Path(shutil.which("gcloud") or "absent/gcloud").resolve().parent.parent
JARS = sorted(SDK.glob("platform/pubsub-emulator/lib/*.jar"))


def isolated_run(folder, tools, script, *arguments):
    """Run a script where it can reach nothing but its own loopback, and return what it prints."""
    if not all(map(shutil.which, (*tools, "unshare", "ip"))) or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip(f"needs {', '.join(tools)} and a network namespace")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"HOME": str(folder), "PATH": path, "NO_GCE_CHECK": "true"}
    command = ["unshare", "-rn", "bash", "-euo", "pipefail", "-c", f"ip link set lo up{script}", "-", *arguments]
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_gcloud_and_fixer_read_each_others_labels(tmp_path):
    assert isolated_run(tmp_path, ["gcloud"], GCLOUD).splitlines() == [
        "db-1-root,",
        "scratch,",
        "web-1,ml",
        "web-1-data,",
        '    labels.by  "gcloud" -> "fixer"',
    ]


@pytest.mark.skipif(not JARS, reason="needs gcloud's Pub/Sub emulator")
def test_a_field_is_committed_and_undone_in_the_pubsub_emulator(tmp_path, write):
    write("deadline.yaml", DEADLINE)
    isolated_run(tmp_path, ["java", "curl"], EMULATOR, JARS[-1])
    seen = {path.stem: json.loads(path.read_text()) for path in tmp_path.glob("*.json")}
    assert [seen[name]["summary"]["fixed"] for name in ("fixed", "undone")] == [1, 1]
    assert seen["after"] == seen["restored"] | {"ackDeadlineSeconds": 60}
    assert seen["restored"]["ackDeadlineSeconds"] == 10
    [refused] = seen["labels"]["results"]
    assert refused["outcome"] == "failed"
    assert "labels is not a known Subscription field" in refused["reason"]
