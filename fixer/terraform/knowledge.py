"""The model of knowledge.yaml: what is known of the provider that no playbook says."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from fixer.base.documents import load_document
from fixer.base.models import Model, validated
from fixer.playbook.terraform import Attribute, Remark


class Command(Model):
    """The `fixer run` that helps."""

    when: str = "true"
    playbook: str
    resource: str
    set: dict[str, Any] = {}


class Effect(Remark):
    """Something that an apply does, or leaves undone, although the plan does not show it."""

    notes: tuple[str, ...] = ()
    run: Command | None = None


class SharedMap(Model):
    """A map to which the server adds keys. The catalogue's field says which those are."""

    attribute: Attribute
    kind: str
    field: str


class Knowledge(Model):
    version: Literal[1]
    holds_data: tuple[str, ...]
    identity: dict[str, dict[str, str]]
    perpetual: dict[str, SharedMap]
    hidden: dict[str, tuple[Effect, ...]]


@cache
def knowledge() -> Knowledge:
    return validated(Knowledge, load_document(Path(__file__).with_suffix(".yaml")))
