"""CSV and TSV as spreadsheets save them: find the header and the separator, and number the rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from fixer.base.errors import InputError

HEADER_WITHIN = 50
"""Lines that hold something. A header further down is not looked for."""

_LONGEST_HEADER = 100_000
_SEPARATORS = ",;\t|"
_FILLED_LINE = re.compile(r"^[ \t,;|]*+[^\n].*", re.MULTILINE)
# The last is an undecoded byte A0, which is a non-breaking space in every Windows code page for an alphabet.
_PADDING = " \xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff\udca0"
_SPACE = f"{_PADDING}\t\n"


class Row(NamedTuple):
    number: int
    """Counted from 1, so a cell of several lines is still one row."""
    cells: list[str]
    """Without the empty ones at the end."""

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


class Sheet(NamedTuple):
    above: list[Row]
    header: Row
    rows: Iterator[Row]


def trim(text: str) -> str:
    return text.strip(_SPACE)


def letter(index: int) -> str:
    """A column's name in a spreadsheet: A for 0, AA for 26."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def find_sheet(text: str, source: str, key: str, known: Callable[[str], bool]) -> Sheet | None:
    """The table under the first line that has the heading `key` and a `known` one, or else `key` and most others."""
    declared = re.match(r'"?sep=(.)"?[,;\t ]*\n', text, re.IGNORECASE)
    lines, candidates = [], []
    for _, line in zip(range(HEADER_WITHIN), _FILLED_LINE.finditer(text), strict=False):
        number, head = text.count("\n", 0, line.start()) + 1, line[0][:_LONGEST_HEADER]
        lines.append((number, head))
        for separator in dict.fromkeys((declared[1].strip('"') if declared else "") + _SEPARATORS):
            if key in head.lower() and key in map(str.lower, cells := _cells(head, separator)):
                rank = (1, 0) if any(map(known, cells)) else (0, len(cells))
                candidates.append((rank, number, line.start(), separator))
    if not candidates:
        return None
    _, first, start, separator = max(candidates, key=lambda candidate: candidate[0])
    rows = _rows(text[start:], separator, source, first)
    above = [Row(number, _cells(line, separator)) for number, line in lines if number < first]
    return Sheet(above, next(rows), rows)


def _cells(line: str, separator: str) -> list[str]:
    with suppress(InputError, StopIteration):  # A title need not be valid CSV.
        return next(_rows(line, separator, "", 1)).cells
    return []


def _rows(text: str, separator: str, source: str, first: int) -> Iterator[Row]:
    # Quotes inside a quoted cell are doubled, so padding beside a lone one is never part of a value.
    edge, padding = re.escape(separator), "[" + f"{_PADDING}\t".replace(separator, "") + "]++"
    if '"' in text:
        text = re.sub(rf'(?:(?<=[^"]")|(?<={edge}"")){padding}(?={edge}|$)', "", text, flags=re.MULTILINE)
        text = re.sub(rf'(?<![^{edge}\n]){padding}(?="[^"])', "", text)
    number = first - 1
    try:
        for cells in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            if not trim("".join(cells)):
                continue
            while not trim(cells[-1]):
                cells.pop()
            # A cell of several lines is a script or the like, in which white space counts.
            yield Row(number, [cell if "\n" in trim(cell) else trim(cell) for cell in cells])
    except csv.Error as error:
        problem = 'a quote is not closed; put the whole cell in quotes, and write a quote inside it as ""'
        if "limit" in str(error):
            problem = f"a cell is past the limit of {csv.field_size_limit():,} characters, or a quote is not closed"
        raise InputError(f"{source}, row {number + 1}: {problem}") from error
