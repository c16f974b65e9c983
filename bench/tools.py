"""The three tools, each doing the same job, and a stopwatch for them."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.estate import ZONE, Served, project, serving
from fixer.sandbox import environment

HERE = Path(__file__).parent
FIXER = str(Path(sys.executable).with_name("fixer"))
CUSTODIAN_PYTHON = HERE.parent / ".cache" / "custodian" / "bin" / "python"

LABEL = [FIXER, "run", "labels", "--kind", "compute.disk", "--set", "labels.team=ml"]
COMMIT = ["--project", project(0), "--commit", "--yes"]
FIXER_SWEEP = [*LABEL, *COMMIT]
FIXER_ONE = [*LABEL, "disk-0", "--location", ZONE, *COMMIT]
GCLOUD_ONE = ["gcloud", "compute", "disks", "add-labels", "disk-0", "--zone", ZONE, "--labels", "team=ml"]
CUSTODIAN = [str(CUSTODIAN_PYTHON), str(HERE / "custodian.py"), "run", "-s", "out", str(HERE / "custodian.yaml")]


@dataclass
class Timing:
    seconds: float
    megabytes: float
    output: str
    served: Served


def timed(command: list[str], served: Served, home: str) -> Timing:
    """The whole process, from start to exit."""
    variables = {"PATH": os.environ["PATH"], "HOME": home, **environment(served.url)}
    variables |= dict.fromkeys(("GOOGLE_CLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"), project(0))
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=home, env=variables, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        text = output.read()
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{text[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024, text, served)


def median(command: list[str], disks: int, runs: int, right: int | None = None, **estate: float) -> Timing:
    """The middle run of several, each against a new estate whose end state is checked."""
    timings = []
    with tempfile.TemporaryDirectory() as home:
        for _ in range(runs):
            with serving(disks, **estate) as served:
                timings.append(timed(command, served, home))
            if served.right != (disks if right is None else right):
                raise SystemExit(f"{' '.join(command)} left {served.right} of {disks} disks labelled")
    return sorted(timings, key=lambda timing: timing.seconds)[runs // 2]
