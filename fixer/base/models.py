"""Check a document against a pydantic model, reporting every mistake with its line."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from fixer.base.documents import Document, Location
from fixer.base.errors import InputError, nearest

M = TypeVar("M", bound=BaseModel)


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[tuple[str, ...], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
"""A list of strings, where one may be written without brackets."""


def validated(model: type[M], document: Document) -> M:
    if not isinstance(document.data, dict):
        keys = ", ".join(name for name, spec in model.model_fields.items() if spec.is_required())
        raise InputError(f"{document.source}: expected a YAML mapping{keys and ' with the keys ' + keys}")
    version = document.data.get("version")
    if isinstance(version, int) and version > 1:
        raise InputError(f"{document.place(['version'])}: version {version} is newer than this fixer; upgrade fixer")
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        raise mistakes(document, ((e["loc"], _explain(model, e)) for e in error.errors())) from error


def mistakes(document: Document, found: Iterable[tuple[Location, str]]) -> InputError:
    in_order = sorted(found, key=lambda mistake: document.line(mistake[0]))
    return InputError("\n".join(dict.fromkeys(f"{document.place(at)}: {problem}" for at, problem in in_order)))


def _explain(model: type[BaseModel], error: Mapping[str, Any]) -> str:
    where = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        known = {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}
        key = error["loc"][-1]
        return f'unknown key "{where}"' + nearest(key, known - {key}, "remove it")
    if error["type"] == "missing":
        return f'"{where}" is missing; add it'
    if error["type"] == "model_type":
        return f"{where}: expected a mapping of keys to values"
    problem = str(error["msg"]).removeprefix("Value error, ").replace("Input should be", "expected")
    return f"{where}: {problem}" if where else problem
