"""Keep secrets out of what is shown."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote, quote_plus

from fixer.gcp.values import as_text
from fixer.plan.results import Edit

HIDDEN = "(hidden)"


def scrub(text: str, secrets: Sequence[str]) -> str:
    """Text without the secrets, also where an error message or a URL has escaped them."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        for spelling in (secret, secret.strip(), json.dumps(secret)[1:-1], quote(secret, safe=""), quote_plus(secret)):
            text = text.replace(spelling, HIDDEN) if spelling else text
    return text


def conceal(value: Any, secrets: Sequence[str]) -> Any:
    if not secrets or value is None:
        return value
    if isinstance(value, dict):
        return {key: conceal(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [conceal(item, secrets) for item in value]
    return scrub(value, secrets) if isinstance(value, str) else HIDDEN if as_text(value) in secrets else value


def shown(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    return tuple(_hidden(edit) if edit.sensitive else edit for edit in edits)


def _hidden(edit: Edit) -> Edit:
    before, after = (None if value is None else HIDDEN for value in (edit.before, edit.after))
    # A list member is its own key.
    member = edit.path[-1] in (edit.before, edit.after) or edit.path[-1].startswith("{")
    return replace(edit, path=(*edit.path[:-1], HIDDEN) if member else edit.path, before=before, after=after)
