"""Measure each row, print it beside its target, and exit 1 if one is missed."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bench import tools
from bench.estate import FOLDER
from bench.terraform_plan import large_plan
from bench.tools import Timing, median

Row = tuple[str, str, bool | None]
"""What was measured, the figure, and whether it meets its target, if it has one."""


@cache
def _thousand() -> Timing:
    return median(tools.FIXER_SWEEP, 1000, runs=5)


def sweep() -> Iterator[Row]:
    ours = _thousand()
    yield "1,000 disks: fixer", f"{ours.seconds:.2f} s", None
    yield "  API calls a change (at most 2.5)", f"{ours.served.calls / 1000:.2f}", ours.served.calls <= 2500


def custodian() -> Iterator[Row]:
    theirs = median(tools.CUSTODIAN, 1000, runs=1)
    ratio = theirs.seconds / _thousand().seconds
    yield "1,000 disks: Cloud Custodian", f"{theirs.seconds:.2f} s", None
    yield "  fixer's speed-up (at least 15)", f"{ratio:.1f}x", ratio >= 15


def one() -> Iterator[Row]:
    ours = median(tools.FIXER_ONE, 1, runs=5)
    yield "One disk: fixer", f"{ours.seconds:.2f} s", None
    if not shutil.which("gcloud"):
        yield "One disk: gcloud", "not installed", False
        return
    theirs = median(tools.GCLOUD_ONE, 1, runs=5)
    ratio = theirs.seconds / ours.seconds
    yield "One disk: gcloud", f"{theirs.seconds:.2f} s", None
    yield "  fixer's speed-up (at least 1.5)", f"{ratio:.2f}x", ratio >= 1.5


def scale() -> Iterator[Row]:
    ours = median(tools.FIXER_SWEEP, 10_000, runs=3)
    ratio = ours.seconds / _thousand().seconds
    yield "10,000 disks: fixer", f"{ours.seconds:.2f} s", None
    yield "  times as long as 1,000 (at most 11)", f"{ratio:.1f}x", ratio <= 11


def memory() -> Iterator[Row]:
    for format, proof in (("text", "100,000 to change"), ("json", '"planned": 100000')):
        command = [*tools.LABEL, "--folder", FOLDER, "--format", format]
        ours = median(command, 100_000, runs=1, right=0, projects=200)
        yield f"Dry run, 100,000 disks in 200 projects, {format}", f"{ours.seconds:.1f} s", proof in ours.output
        yield "  peak memory (under 500 MB)", f"{ours.megabytes:.0f} MB", ours.megabytes < 500


def quota() -> Iterator[Row]:
    ours = median(tools.FIXER_SWEEP, 1000, runs=1, write_rate=40)
    used, refused = 1000 / ours.seconds / 40, ours.served.refused / ours.served.writes
    yield "1,000 disks at 40 writes a second", f"{ours.seconds:.1f} s", None
    yield "  share of that rate used (at least 80%)", f"{used:.0%}", used >= 0.8
    yield "  writes refused (at most 20%)", f"{refused:.0%}", refused <= 0.2


def terraform() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.json")
        plan.write_text(json.dumps(large_plan(5000)))
        ours = median([tools.FIXER, "terraform", str(plan), "--offline", "--format", "json"], 0, runs=3)
    verdicts = len(json.loads(ours.output)["verdicts"])
    yield f"Terraform plan of 5,000 resources, {verdicts:,} verdicts (5 s)", f"{ours.seconds:.2f} s", ours.seconds <= 5


ROWS = {row.__name__: row for row in (sweep, custodian, one, scale, memory, quota, terraform)}

if unknown := set(sys.argv[1:]) - ROWS.keys():
    sys.exit(f"no row {min(unknown)}; choose from {', '.join(ROWS)}")
missed = False
for name in sys.argv[1:] or ROWS:
    for what, figure, met in ROWS[name]():
        print(f"{what:<58}{figure:>10}  {'' if met is None else 'ok' if met else 'MISSED'}", flush=True)
        missed |= met is False
sys.exit(missed)
