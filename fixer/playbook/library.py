"""Where playbooks and kinds are found: in the package, and in a team's own folders."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from fixer.base.documents import load_document
from fixer.base.errors import InputError, nearest
from fixer.base.models import validated
from fixer.gcp.catalogue import Catalogue
from fixer.playbook.checks import check
from fixer.playbook.playbook import Playbook
from fixer.playbook.syntax import Definition

_PACKAGE = Path(__file__).parent.parent
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "playbooks"
SUFFIXES = (".yaml", ".yml")


def role_of(path: Path) -> str:
    """A file says what it holds by its name: `x.test.yaml`, `x.runbook.yaml`, `kinds.yaml` or `x.kinds.yaml`."""
    last = path.stem.rpartition(".")[2]
    return last if last == "kinds" or (last in ("test", "runbook") and last != path.stem) else "playbook"


def read_playbook(path: Path) -> Playbook:
    """A playbook whose syntax is sound. `Library.load` also checks it against the APIs."""
    document = load_document(path)
    return Playbook(validated(Definition, document), document)


class Library:
    def __init__(self, folders: Sequence[str | Path] | None = None) -> None:
        if folders is None:
            folders = [folder for folder in os.environ.get("FIXER_PLAYBOOKS", "").split(os.pathsep) if folder]
        self._folders = list(dict.fromkeys(Path(folder).expanduser().resolve() for folder in (SHIPPED, *folders)))

    def _files(self, role: str) -> list[Path]:
        found = []
        for folder in self._folders:
            try:
                files = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
            except OSError as error:
                raise InputError(f"{folder}: {error.strerror}; correct FIXER_PLAYBOOKS") from error
            found += [path for path in files if path.suffix in SUFFIXES and role_of(path) == role]
        return found

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self._files("kinds"))

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Playbooks by name. A team's playbook wins over a shipped one, so a new release cannot displace it."""
        return dict(sorted({path.stem: path for path in self._files("playbook")}.items()))

    def find(self, name: str | Path, beside: Path = Path()) -> Path:
        """A name is never a file in the current folder, so a stray file cannot stand in for a shipped playbook."""
        if isinstance(name, Path) or name.endswith((*SUFFIXES, ".json")) or Path(name).name != name:
            return beside / name
        if name not in self.paths:
            raise InputError(f'no playbook "{name}"' + nearest(name, self.paths, "`fixer list` shows them"))
        return self.paths[name]

    def load(self, name: str | Path, beside: Path = Path()) -> Playbook:
        playbook = read_playbook(self.find(name, beside))
        check(playbook, self.catalogue)
        return playbook
