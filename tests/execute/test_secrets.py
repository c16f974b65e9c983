"""Sensitive values, and other people's metadata, stay out of what is shown."""

import stat

import pytest

from fixer.sandbox import Fault
from tests.execute.fleet import VM

OLD, NEW, THEIRS = "export KEY=0ld-s3cret", 'export KEY="n3w s3cret"\n', "th3ir-s3cret"


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
@pytest.mark.parametrize("fault", [None, "503", "ignore"])
def test_no_output_shows_a_script_or_a_resent_value(cli, box, write, tmp_path, format, fault):
    items = [{"key": "startup-script", "value": OLD}, {"key": "db-password", "value": THEIRS}]
    box.update(VM, {"metadata": {"items": items}})
    box.faults += [Fault(fault, writes_only=True, times=1)] if fault else []
    plan, loud = tmp_path / "plan.json", ("--format", format, "--verbose", "--log-format", "json")
    runs = [
        cli("run", "startup-script", VM, "--set", f"script=@{write('start.sh', NEW)}", "--out", plan, *loud),
        cli("apply", plan, "--commit", "--yes", *loud),
        cli("history", "latest"),
        cli.preview("history", "latest"),
        cli("undo", "latest", "--commit", "--yes", *loud),
    ]
    assert [ran.code for ran in runs] == [0, int(fault == "ignore"), 0, 0, 0]
    assert not any("s3cret" in ran.out + ran.err for ran in runs)
    assert "db-password" in runs[0].out
    assert box.writes[0].body["items"] == [{"key": "startup-script", "value": NEW}, items[1]]
    assert box.get(VM)["metadata"]["items"] == items
    for path in (plan, *(tmp_path / "state").iterdir()):
        assert (stat.S_IMODE(path.stat().st_mode), THEIRS in path.read_text()) == (0o600, False)
