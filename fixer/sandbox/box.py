"""The sandbox as its owner sees it: a server to start and stop, and an estate to read and disturb."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from typing import Any, Self

import yaml

from fixer.sandbox.cloud import Cloud
from fixer.sandbox.discovery import DATA
from fixer.sandbox.errors import ApiError, EstateError, invalid
from fixer.sandbox.masks import merge
from fixer.sandbox.options import Exchange, Fault, Json, Options
from fixer.sandbox.record import Record
from fixer.sandbox.server import Server


class Sandbox(Cloud):
    """Serves `resources`, full names to partial bodies, from a background thread while the `with` block lasts."""

    def __init__(
        self, resources: Mapping[str, Json] | None = None, options: Options | None = None, port: int = 0
    ) -> None:
        super().__init__(options or Options())
        self._port = port
        drafts = [(self._draft(name, body), body) for name, body in (resources or {}).items()]
        for record, body in sorted(drafts, key=lambda draft: (draft[0].traits.late, draft[0].name)):
            self._add(record, body)

    def __enter__(self) -> Self:
        self._server = Server(self._answer, self._port)
        self._port = self._server.port
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop()
        if self._server.crashes:
            raise self._server.crashes[0]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    @property
    def writes(self) -> list[Exchange]:
        return [exchange for exchange in self.requests if exchange.write]

    @property
    def faults(self) -> list[Fault]:
        return self._faults.active

    @faults.setter
    def faults(self, faults: list[Fault]) -> None:
        self._faults.active = faults

    @property
    def rival_labels(self) -> dict[str, dict[str, str]]:
        return self._faults.rival_labels

    def get(self, name: str) -> Json | None:
        with self._settled():
            record = self._store.records.get(name)
            return deepcopy(record.body) if record else None

    def snapshot(self) -> dict[str, Json]:
        with self._settled():
            bodies = {name: record.body for name, record in self._store.records.items()}
        copied: dict[str, Json] = json.loads(json.dumps(bodies))  # Several times as fast as deepcopy.
        return copied

    def put(self, name: str, body: Json) -> None:
        """Create the resource, or replace it by one with a new id and creation time."""
        with self._settled():
            self._add(self._draft(name, body), body)

    def update(self, name: str, patch: Json) -> None:
        """Write as someone else would, with a JSON merge patch."""
        with self._settled(), _blaming(name):
            record = self._existing(name)
            self._store.write(record, merge(record.body, patch))

    def delete(self, name: str) -> None:
        with self._settled():
            self._store.remove(self._existing(name))

    def _existing(self, name: str) -> Record:
        if name not in self._store.records:
            raise EstateError(f"{name}: The sandbox holds no such resource.")
        return self._store.records[name]

    def _draft(self, name: str, body: Any) -> Record:
        with _blaming(name):
            if not isinstance(body, dict | None):
                raise invalid("A resource must be a mapping of its fields.")
            old = self._store.records.get(name)
            record = self._store.draft(str(name), str((body or {}).get("_project", old.project if old else "")))
            if record.project == "_":
                raise invalid("A bucket's name does not say which project owns it: add a `_project` field.")
            return record

    def _add(self, record: Record, body: Json | None) -> None:
        with _blaming(record.name):
            given = {key: value for key, value in (body or {}).items() if key != "_project"}
            self._store.add(record, self._store.complete(record, given))

    @contextmanager
    def _settled(self) -> Iterator[None]:
        with self._lock:
            self._operations.settle(self.options.clock())
            yield


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        raise EstateError(f"{name}: {error.message}") from None


def demo_estate() -> dict[str, Json]:
    """A small project with one of each problem that the demo repairs."""
    return deepcopy(_demo())


@cache
def _demo() -> dict[str, Json]:
    resources: dict[str, Json] = yaml.safe_load((DATA / "demo.yaml").read_bytes())["resources"]
    return resources
