"""The one family of errors that the library raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class FixerError(Exception):
    """Something went wrong that the message explains to a user."""


class InputError(FixerError):
    """Bad usage or input. Nothing was written."""


class CredentialsError(FixerError):
    """There is no usable identity, so no resource can be reached."""


class Interrupted(FixerError):
    """The user asked the run to stop."""


def nearest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """The tail of a message about an unknown word: the likely meaning, or else the way out."""
    choices = {choice.lower(): choice for choice in known}
    if close := get_close_matches(word.lower()[:200], choices, n=1):
        return f'; did you mean "{choices[close[0]]}"?'
    if otherwise:
        return f"; {otherwise}"
    return f"; choose from {some(sorted(choices.values()), 12)}" if choices else ""


def some(words: Iterable[str], limit: int = 5) -> str:
    """A list short enough for a message."""
    listed = list(words)
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
