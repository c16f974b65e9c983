"""The real gcloud and fixer see each other's work in `fixer sandbox`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = r"""
set -euo pipefail
ip link set lo up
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


def can_isolate():
    tools = all(map(shutil.which, ("gcloud", "unshare", "ip")))
    return tools and subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode == 0


@pytest.mark.skipif(not can_isolate(), reason="needs gcloud and a network namespace to run it in")
def test_gcloud_and_fixer_read_each_others_labels(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["unshare", "-rn", "bash", "-c", SCRIPT]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.splitlines() == [
        "db-1-root,",
        "scratch,",
        "web-1,ml",
        "web-1-data,",
        '    labels.by  "gcloud" -> "fixer"',
    ]
