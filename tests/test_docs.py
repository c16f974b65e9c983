"""Run the manual.

The `$ ` lines of a page's `console` blocks run in order in a shell, against a new sandbox with the demo's estate, in a
folder that holds `examples/` and every block that has a `title="FILE"`. An `estate.yaml` is added to the sandbox. A
command exits 0 unless it ends in `# exit N`, and prints the lines shown under it, where `...` stands for anything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{5}")


def run_shown(command, shown, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    ran = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    status = re.search(r"# exit (\d+)$", command)
    assert ran.returncode == int(status[1] if status else 0), f"{command}\n{ran.stdout}"
    printed = " ".join(ran.stdout.split())
    for line in shown.splitlines():
        parts = RUN_ID.sub("...", " ".join(line.split())).split("...")
        assert re.search(".*".join(map(re.escape, parts)), printed), f"{command} does not print {line}:\n{ran.stdout}"


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda p: p.name)
def test_the_commands_on_a_page_do_what_it_says(page, box, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text)
        for name, body in yaml.safe_load(text)["resources"].items() if title == "estate.yaml" else ():
            box.put(name, body)
        for command, shown in COMMAND.findall(text) if language == "console" else ():
            run_shown(command, shown, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
