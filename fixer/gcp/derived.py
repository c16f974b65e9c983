"""Kinds worked out from the discovery documents, for the collections that the catalogue lacks."""

from collections.abc import Iterator
from typing import Any

from fixer.gcp.discovery import Api, Method, api_names, load_api, versions
from fixer.gcp.fields import WriteRule
from fixer.gcp.kinds import Kind, KindEntry, Listing
from fixer.gcp.schema import Schema

_LABEL_FIELDS = ("labels", "resourceLabels", "userLabels")
_MASKS = ("updateMask", "fieldMask")


def mask_name(method: Method) -> str | None:
    return next((name for name in _MASKS if name in method.parameters or name in method.request.fields), None)


def wrapper_name(method: Method, resource: Schema) -> str | None:
    """The body's field that holds the resource, for methods whose body is not the resource itself."""
    if method.request.node is resource.node:
        return None
    return next((name for name in method.request.fields if method.request.field(name).node is resource.node), None)


def readers(api: Api) -> Iterator[Method]:
    """The `get` of each collection of named resources."""
    return (method for method in api.methods.values() if method.name == "get" and "/*" in method.pattern)


def derive(get: Method) -> Kind:
    api, collection, schema = get.api, get.collection, get.response
    labels = next((name for name in _LABEL_FIELDS if name in schema.fields and _is_labels(schema.field(name))), None)
    entry: dict[str, Any] = {"fields": {}}
    patch = api.methods.get(f"{collection}.patch")
    if patch and (patch.request.node is schema.node or wrapper_name(patch, schema)):
        token = next((name for name in ("etag", "fingerprint") if name in schema.fields), None)
        # Without a mask, some APIs merge and some replace. The whole resource is right for both.
        entry["update"] = WriteRule(token=token, whole=not mask_name(patch))
    for name in ("setLabels", "setResourceLabels"):
        if labels and (setter := api.methods.get(f"{collection}.{name}")) and labels in setter.request.fields:
            fingerprint = "labelFingerprint" if "labelFingerprint" in setter.request.fields else None
            entry["fields"][labels] = WriteRule(method=name, token=fingerprint, whole=False)
    if api.name == "compute" and "/global/" not in get.pattern and f"{collection}.aggregatedList" in api.methods:
        entry["listing"] = Listing(method="aggregatedList")
    if "/locations/*/" in get.pattern and any("location" in each for each in api.document.get("endpoints", ())):
        regional = {each["endpointUrl"].split("/")[2] for each in api.document["endpoints"]}
        # Such APIs serve a region only from its own host. The `.rep.` hosts of other APIs are optional.
        if f"us-central1-{api.host}" in regional:
            entry["host"] = f"{{region}}-{api.host}"
    name = collection if api.version == versions(api.name)[0] else f"{collection}@{api.version}"
    service = f"{api.name}.googleapis.com"
    entry |= {"version": api.version, "collections": {collection: get.pattern}, "labels": labels, "service": service}
    return Kind(name, KindEntry(**entry), curated=False)


def _is_labels(schema: Schema) -> bool:
    return schema.shape == "map" and schema.member.shape == "string" and not schema.output_only


def labelled() -> Iterator[Kind]:
    """Every collection with writable labels, in each API's preferred version. Reading them all takes seconds."""
    for name in api_names():
        for get in readers(load_api(name)):
            if not set(_LABEL_FIELDS).isdisjoint(get.response.fields):
                kind = derive(get)
                if kind.label_path and (kind.entry.update or kind.entry.fields):
                    yield kind
