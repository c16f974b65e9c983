"""Read text files as people save them, and write private ones."""

import codecs
import os
import sys
import tempfile
from pathlib import Path

from fixer.base.errors import InputError

MIB = 1 << 20

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def place_of(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)


def read_bytes(path: str | Path, limit: int) -> bytes:
    """The content of a file, or of standard input for `-`."""
    try:
        if path == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{place_of(path)}: {error.strerror}; check the path") from error
    if len(data) > limit:
        raise InputError(f"{place_of(path)}: larger than the limit of {limit // MIB} MiB; split it")
    return data


def decode(data: bytes, place: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Other encodings would be a guess."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data[:2].count(0) == 1:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{place}:{line}: this is not {encoding.upper()} text; save the file as UTF-8") from error
    if "\0" in text:
        raise InputError(f"{place}: this is a binary file; save it as UTF-8 text")
    return text


def read_text(path: str | Path, limit: int) -> str:
    """A text file, with every kind of line end as a newline."""
    return decode(read_bytes(path, limit), place_of(path)).replace("\r\n", "\n").replace("\r", "\n")


def write_private(path: Path, text: str) -> None:
    """Replace a file whole, readable only by its owner."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file; name a file to write")
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8", newline="\n") as file:
                file.write(text)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another path") from error
