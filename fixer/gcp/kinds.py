"""A kind of resource: how it is named, listed and written. The entries themselves are in catalogue.yaml."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from fixer.base.errors import InputError
from fixer.base.models import Model
from fixer.gcp.discovery import Api, load_api
from fixer.gcp.fields import ENVIRONMENTS, Field, WriteRule
from fixer.gcp.schema import Schema

_UNWRITABLE = {
    "output only": "is output only, so no call can change it",
    "input only": "is input only, so a change to it cannot be read back",
    "immutable": "is immutable, so only a new resource can have another value",
    "identifier": "identifies the resource, so it cannot be changed",
}


class Listing(Model):
    method: str = "list"
    """A method of the first collection. `aggregatedList` covers them all; `get` suits one resource a project."""
    args: dict[str, Any] = {}
    any_location: bool = False
    """The API takes `-` for every location."""
    locations: str | None = None
    """The id of the method that lists locations, if it is not the API's own `projects.locations.list`."""
    extra_locations: tuple[str, ...] = ()
    """Locations which that method leaves out."""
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
    aliases: tuple[str, ...] = ()
    """Other spellings of the first collection's pattern, with the same variables."""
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
    in_all: bool = True
    """`--kind all` covers it, if it has labels."""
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
                if "labels" in self.schema.fields:
                    raise InputError(f"{self.name} resources have no labels that their API lets anyone change")
                raise InputError(f"{self.name} resources have no labels: Google does not offer them for this type")
            parts = self.label_path
        return self._fields.get(parts) or self._fields.setdefault(parts, self._describe(parts))

    def writable(self) -> list[Field]:
        """The top-level fields that `ensure` takes, and the nested ones with rules of their own."""
        found = {}
        for name in sorted({*self.schema.fields, *self.entry.fields}):
            with suppress(InputError):
                field = self.field(name)
                found[field.name] = field
        return list(found.values())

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
            if schema.behaviour and name not in self.entry.fields:
                raise InputError(f'"{name}" on {self.name} {_UNWRITABLE[schema.behaviour]}')
        own = [self.entry.fields[key] for key in sorted(self.entry.fields) if f"{name}.".startswith(f"{key}.")]
        if not own and not self.entry.update:
            writable = f"`ensure` writes only {', '.join(self.entry.fields)}, so " if self.entry.fields else ""
            raise InputError(f'"{name}" on {self.name} has no update method that is safe to use; {writable}use `call`')
        rule = self.entry.update or own[0]
        for override in own:
            rule = rule.model_copy(update={key: getattr(override, key) for key in override.model_fields_set})
        if why := self._objection(name, schema, rule):
            raise InputError(f'"{name}" on {self.name} cannot be written with `ensure`: {why}')
        if schema.shape == "map" and ENVIRONMENTS.fullmatch(path[-1]):
            rule = rule.model_copy(update={"secret": True})
        return Field(path, schema, rule, path == self.label_path)

    def _objection(self, name: str, schema: Schema, rule: WriteRule) -> str | None:
        if name in ("name", "kind", "selfLink", "etag", rule.token):
            return "the service uses it to tell resources or their versions apart"
        resent = schema.shape == "list" or not rule.merges
        if resent and name not in self.entry.fields and schema.hides_input():
            return "it holds input-only values, which resending it would lose; name a field inside it, or use `call`"
        return rule.refused
