"""The runbook language, version 1: playbooks in order, with a shared scope and shared parameters."""

from typing import Any, Literal

from pydantic import Field

from fixer.base.models import Model, Words
from fixer.playbook.syntax import Condition


class RunbookScope(Model):
    project: Words = ()
    folder: Words = ()
    organization: Words = ()
    location: Words = ()


class RunbookStage(Model):
    playbook: str
    name: str | None = None
    resources: Words = ()
    kind: Words = ()
    where: Condition | None = None
    params: dict[str, Any] = {}
    keep_going: bool = False
    """Later stages run even if this one fails."""


class Runbook(Model):
    """A fixer runbook."""

    version: Literal[1]
    name: str
    summary: str = ""
    scope: RunbookScope = RunbookScope.model_construct()
    params: dict[str, Any] = {}
    stages: tuple[RunbookStage, ...] = Field(min_length=1)
