"""Values with `${...}` in them. Only a playbook's own text is a template: what it yields is never read again."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from fixer.base.documents import Location
from fixer.base.errors import InputError
from fixer.gcp.values import as_text
from fixer.playbook.expressions import STRING, evaluate, roots

_OPENING = re.compile(r"\$?\$\{")
_TOKEN = re.compile(f"{STRING.pattern}|[{{}}]")


@lru_cache(4096)
def pieces(text: str) -> tuple[str, ...]:
    """Literal text and expressions in turn, with text first and last. `$${` stands for a literal `${`."""
    found, position = [""], 0
    while opening := _OPENING.search(text, position):
        found[-1] += text[position : opening.start()]
        position = opening.end()
        if opening[0] == "$${":
            found[-1] += "${"
            continue
        depth = 1
        for token in _TOKEN.finditer(text, position):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if not depth:
                found += [text[position : token.start()], ""]
                position = token.end()
                break
        else:
            raise InputError("a ${ is never closed; add the }, or write $${ for the characters themselves")
    found[-1] += text[position:]
    return tuple(found)


def sole_expression(text: str) -> str | None:
    """The expression, if the text is nothing but one `${...}`."""
    parts = pieces(text)
    return parts[1] if len(parts) == 3 and not parts[0] and parts[2] in ("", "\n") else None


def texts(template: Any, at: Location = ()) -> Iterator[tuple[Location, str]]:
    """Every string in a value, keys included, with its place."""
    if isinstance(template, str):
        yield at, template
    elif isinstance(template, dict):
        for key, item in template.items():
            yield (*at, key), key
            yield from texts(item, (*at, key))
    elif isinstance(template, list | tuple):
        for index, item in enumerate(template):
            yield from texts(item, (*at, index))


def sources(template: Any) -> list[str]:
    return [source for _, text in texts(template) for source in pieces(text)[1::2]]


def mentions(template: Any) -> set[str]:
    return {name for source in sources(template) for name in roots(source)}


def render(template: Any, variables: Mapping[str, Any]) -> Any:
    if isinstance(template, dict):
        return {as_text(render(key, variables)): render(item, variables) for key, item in template.items()}
    if isinstance(template, list):
        return [render(item, variables) for item in template]
    if not isinstance(template, str):
        return template
    if (source := sole_expression(template)) is not None:
        return evaluate(source, variables)
    parts = list(pieces(template))
    for index in range(1, len(parts), 2):
        if (value := evaluate(parts[index], variables)) is None:
            raise InputError(f"`{parts[index]}` is null, which cannot be part of a text")
        parts[index] = as_text(value)
    return "".join(parts)
