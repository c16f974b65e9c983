"""Check the fields that an expression reads against the discovery schemas, before it ever runs."""

import re
from collections.abc import Mapping, Sequence

from fixer.base.errors import InputError
from fixer.gcp.kinds import Kind
from fixer.gcp.schema import Schema
from fixer.playbook.expressions import STRING, compiled

Types = Mapping[str, Sequence[Schema]]
"""For each variable, the schemas that it may have. With none, anything goes."""

_CHAIN = re.compile(r"(?<![\w.?])([A-Za-z_]\w*)((?:\s*\.\??\w+\b(?!\s*\()|\[[^\[\]]*\])*)")
_LOOP = re.compile(r"\s*\.(?:filter|map|exists|exists_one|all|sortBy)\(\s*(\w+)\s*,")
_ACCESS = re.compile(r"\w+|\[[^\]]*\]")


def record(name: str, fields: Sequence[str]) -> Schema:
    """The type of one of fixer's own variables."""
    return Schema({"id": name, "type": "object", "properties": {field: {} for field in fields}}, {})


def resource_type(kind: Kind) -> Schema:
    alias = {"labels": {"type": "object", "additionalProperties": {"type": "string"}}} if kind.label_path else {}
    return Schema(kind.schema.node | {"id": kind.name, "properties": alias | kind.schema.fields}, kind.schema.named)


def check_expression(source: str, types: Types) -> None:
    compiled(source, frozenset(types))
    known = dict(types)
    text = STRING.sub("''", source)
    for chain in _CHAIN.finditer(text):
        schemas = known.get(chain[1], ())
        for access in _ACCESS.findall(chain[2]):
            schemas = _follow(schemas, access)
        if loop := _LOOP.match(text, chain.end()):
            known[loop[1]] = [schema.member for schema in schemas if schema.shape == "list"]
        # A loop over something unknown must not inherit the type of an earlier variable with its name.
        elif re.search(r"\)\s*\.\w+\(\s*$", text[: chain.start()]) and text[chain.end() :].lstrip().startswith(","):
            known[chain[1]] = ()


def _follow(schemas: Sequence[Schema], access: str) -> list[Schema]:
    """A path is sound if it fits any of the schemas."""
    found, errors = [], []
    for schema in schemas:
        if schema.shape == "map" or (schema.shape == "list" and access.startswith("[")):
            found.append(schema.member)
        elif schema.shape == "any" or access.startswith("["):
            return []
        else:
            try:
                found.append(schema.field(access))
            except InputError as error:
                errors.append(error)
    if errors and not found:
        raise errors[0]
    return found
