"""A writable field: how its members are read, compared and changed, and what Google accepts in it."""

import json
import re
import unicodedata
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal

from fixer.base.errors import InputError
from fixer.base.models import Model
from fixer.gcp.schema import Schema
from fixer.gcp.values import Json, canonical, dig, planted

ENVIRONMENTS = re.compile(r"env|.*[eE]nv(ironment)?Variables")
"""The names of fields that hold environment variables, which are secrets as often as metadata is."""


class WriteRule(Model):
    """What the discovery document does not say about writing a field."""

    method: str = "patch"
    add: str | None = None
    remove: str | None = None
    """Methods that add and remove one list member a call, in place of `method`."""
    args: dict[str, Any] = {}
    root: str | None = None
    """The body is this part of the resource."""
    whole: bool = False
    """The body must repeat every other field of the resource, or of `root`."""
    repeats: tuple[str, ...] = ()
    """Other fields that the body must repeat. They lie under the same top-level field as the one written."""
    top_level: bool = False
    """The mask takes top-level fields only, so a nested change resends the field around it."""
    alone: bool = False
    """A request may change one field only."""
    merges: bool = False
    """The server merges maps, so only the changed keys are sent."""
    removal: Literal["omit", "send-null", "send-empty", "mask"] = "omit"
    token: str | None = None
    """The field that holds the fingerprint or etag."""
    token_in: str = "body"
    """`body`, `If-Match` or the name of a query parameter."""
    key: str | None = None
    value: str | None = None
    """For a list that is really a map: the fields of a member that hold its key and its value."""
    protected: tuple[str, ...] = ()
    """Patterns for the keys that the service owns."""
    protected_by: str | None = None
    """A field in which the resource itself lists more of them."""
    max_count: int = 64
    max_bytes: int | None = None
    """Limits on labels: how many, and the UTF-8 size of a key or value."""
    secret: bool = False
    """Values may be secrets, so those that are only resent are hidden."""
    stopped: bool = False
    """The machine must be stopped."""
    final: str | None = None
    """Why a change cannot be undone."""
    refused: str | None = None
    """Why the field must not be written at all."""
    notice: str | None = None
    permissions: tuple[str, ...] = ()
    """IAM permissions, where they are not the kind's prefix and the method's name."""


@dataclass(frozen=True, eq=False)
class Field:
    path: tuple[str, ...]
    schema: Schema
    rule: WriteRule
    is_labels: bool

    @cached_property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def is_map(self) -> bool:
        return self.schema.shape == "map" or self.rule.key is not None

    @cached_property
    def member_schema(self) -> Schema:
        return self.schema.member.field(self.rule.value) if self.rule.value else self.schema.member

    def key_of(self, member: Any) -> str:
        if self.rule.key:
            return str(member.get(self.rule.key))
        plain = canonical(member)
        return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)

    def members(self, state: Json) -> Json:
        value = dig(state, self.path)
        if self.schema.shape == "map":
            return {key: item for key, item in (value or {}).items() if item or self.rule.removal != "send-empty"}
        inner = self.rule.value
        return {self.key_of(item): item.get(inner, "") if inner else item for item in value or ()}

    def read(self, state: Json, key: str | None) -> Any:
        return dig(state, self.path) if key is None else self.members(state).get(key)

    def same(self, key: str | None, one: Any, other: Any) -> bool:
        if key is not None and (one is None or other is None):
            return one is other
        if key is not None and self.is_map and isinstance(one, str):
            return bool(one == other)  # Users' text: an empty label is not an absent one, a URL is not a name.
        if self.schema.shape == "map" and key is None:
            return bool((one or {}) == (other or {}))
        if self.schema.shape == "integer":
            return int(one or 0) == int(other or 0)
        return bool(canonical(one) == canonical(other))

    def written(self, state: Json, key: str | None, value: Any) -> Json:
        """A copy of `state` with the field, or one member, set. None removes."""
        if key is not None and self.schema.shape == "map":
            merged = (dig(state, self.path) or {}) | {key: value}
            value = {name: item for name, item in merged.items() if item is not None}
        elif key is not None:
            members = dig(state, self.path) or []
            place = next((index for index, item in enumerate(members) if self.key_of(item) == key), len(members))
            new = {self.rule.key: key, self.rule.value: value} if self.rule.value else value
            rest = [item for item in members[place:] if self.key_of(item) != key]
            value = [*members[:place], *([] if value is None else [new]), *rest]
        written: Json = planted(state, self.path, value)
        return written

    def is_protected(self, key: str, state: Json) -> bool:
        if self.is_labels and key.startswith("goog-"):
            return True
        if self.rule.protected_by and key in (dig(state, self.rule.protected_by) or ()):
            return True
        return any(fnmatchcase(key, pattern) for pattern in self.rule.protected)

    def check_member(self, key: str, value: Any, state: Json) -> None:
        """Refuse a change to one member that Google would refuse, or that must never be made."""
        if self.is_protected(key, state):
            raise InputError(f'"{key}" in {self.name} is reserved: the service or a tool owns it; leave it out')
        if value == "" and self.rule.removal == "send-empty":
            raise InputError(f'"{key}" in {self.name} cannot be empty: this API removes such keys; use `remove`')
        if not key:
            raise InputError(f"a key in {self.name} is empty; name it")
        if self.rule.removal == "mask" and not re.fullmatch(r"[\w.-]+", key):
            raise InputError(f'"{key[:80]}" in {self.name} cannot be named in a mask; use letters, digits, _ and -')
        if self.is_labels and value is None and re.search(r"[\s,;=A-Z]|\.$", key):
            raise InputError(f'no label can be called "{key[:80]}"; name one lower-case key at a time')
        if self.is_labels and value is not None:
            if unicodedata.category(key[0]) not in ("Ll", "Lo"):
                raise InputError(f'label key "{key}" must start with a lower-case letter')
            self._check_label(key, f'label key "{key[:80]}"')
            self._check_label(value, f'the value of label "{key}"')

    def check_count(self, count: int) -> None:
        if self.is_labels and count > self.rule.max_count:
            raise InputError(f"that makes {count} labels, and Google allows {self.rule.max_count}; remove some")

    def _check_label(self, text: str, what: str) -> None:
        for character in text:
            if character not in "_-" and unicodedata.category(character) not in ("Ll", "Lo", "Nd", "Nl", "No"):
                raise InputError(f"{what} holds {character!r}; Google allows lower-case letters, digits, _ and -")
        if len(text) > 63:
            raise InputError(f"{what} has {len(text)} characters, and Google allows 63; shorten it")
        if self.rule.max_bytes and len(text.encode()) > self.rule.max_bytes:
            raise InputError(f"{what} is longer than this API's {self.rule.max_bytes} bytes; shorten it")
