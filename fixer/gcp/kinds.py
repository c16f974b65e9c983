"""A kind of resource: how it is named, listed and written. The entries themselves are in catalogue.yaml."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from fixer.base.errors import InputError
from fixer.base.models import Model
from fixer.gcp.discovery import Api, load_api
from fixer.gcp.fields import Field, WriteRule
from fixer.gcp.schema import Schema


class Listing(Model):
    method: str = "list"
    """A method of the first collection. `aggregatedList` covers them all; `get` suits one resource a project."""
    args: dict[str, Any] = {}
    any_location: bool = False
    """The API takes `-` for every location."""
    locations: str | None = None
    """The id of the method that lists locations, if it is not the API's own `projects.locations.list`."""
    parent: str | None = None
    """The kind to list first, for resources that live in another."""
    id: str = "name"
    """Where an item keeps its name."""
    whole: bool = False
    """Items carry every field, so a listing serves as a read."""


class Power(Model):
    field: str
    running: str
    stopped: str


class KindEntry(Model):
    version: str
    collections: dict[str, str]
    """Each discovery collection, with the pattern of its relative names."""
    service: str | None = None
    """The host in full resource names, if it is not the API's name."""
    host: str | None = None
    """A regional host, with `{region}` in it."""
    read_args: dict[str, Any] = {}
    listing: Listing = Listing.model_construct()
    labels: str | None = "labels"
    """The field that playbooks reach as `labels`."""
    update: WriteRule | None = None
    """How any field is written. Without it, only those in `fields` are."""
    fields: dict[str, WriteRule] = {}
    """What differs from `update`, for a field and everything under it."""
    power: Power | None = None
    owners: str | None = None
    """A field that lists the resources to which this one is attached."""
    permissions: str | None = None
    """The prefix of its IAM permissions, such as `compute.disks`."""
    notice: str | None = None


class Kind:
    def __init__(self, name: str, entry: KindEntry, curated: bool = True) -> None:
        self.name, self.entry, self.curated = name, entry, curated
        self.collection = next(iter(entry.collections))
        self.service = entry.service or f"{self.collection.partition('.')[0]}.googleapis.com"
        self.read_args = entry.read_args
        self._fields: dict[tuple[str, ...], Field] = {}

    def __repr__(self) -> str:
        return f"Kind({self.name})"

    @cached_property
    def api(self) -> Api:
        return load_api(self.collection, self.entry.version)

    @cached_property
    def schema(self) -> Schema:
        return self.api.method(f"{self.collection}.get").response

    @cached_property
    def label_path(self) -> tuple[str, ...]:
        return tuple(self.entry.labels.split(".")) if self.entry.labels else ()

    def field(self, path: str | Sequence[str]) -> Field:
        """A writable field, by its path or by the alias `labels`."""
        parts = tuple(path.split(".") if isinstance(path, str) else path)
        if parts == ("labels",):
            if not self.label_path:
                raise InputError(f"{self.name} resources have no labels")
            parts = self.label_path
        return self._fields.get(parts) or self._fields.setdefault(parts, self._describe(parts))

    def locate(self, path: Sequence[str]) -> tuple[Field, str | None]:
        """The field that an edit's path lies in, and the member's key if the edit is to one member."""
        if (known := self._fields.get(tuple(path[:-1]))) and known.schema.shape in ("map", "list"):
            return known, path[-1]
        schema = self.schema
        for part in path[:-1]:
            schema = schema.field(part)
        return (self.field(path[:-1]), path[-1]) if schema.shape in ("map", "list") else (self.field(path), None)

    def _describe(self, path: tuple[str, ...]) -> Field:
        schema, name = self.schema, ".".join(path)
        for depth, part in enumerate(path):
            above = ".".join(path[:depth])
            if schema.shape in ("map", "list"):
                raise InputError(f'"{above}" is a {schema.shape}; name its members under `{above}: {{set: ...}}`')
            schema = schema.field(part, f"{self.name} {above}".strip())
            if schema.output_only and name not in self.entry.fields:
                raise InputError(f'"{name}" on {self.name} is output only, so no call can change it')
        own = [rule for key, rule in self.entry.fields.items() if f"{name}.".startswith(f"{key}.")]
        if not own and not self.entry.update:
            writable = ", ".join(self.entry.fields) or "nothing"
            raise InputError(f'"{name}" on {self.name} has no update method; `ensure` writes {writable}, so use `call`')
        rule = self.entry.update or own[0]
        for override in own:
            rule = rule.model_copy(update={key: getattr(override, key) for key in override.model_fields_set})
        return Field(path, schema, rule, path == self.label_path)
