"""Where each service departs from the standard methods. Keys are globs on discovery ids; the first match wins."""

from fnmatch import fnmatchcase
from functools import cache

from fixer.sandbox import standard
from fixer.sandbox.call import Handler
from fixer.sandbox.discovery import Route
from fixer.sandbox.record import Traits
from fixer.sandbox.services import (
    bigquery,
    compute,
    disks,
    gke,
    instances,
    locations,
    others,
    projects,
    pubsublite,
    run,
    sql,
    storage,
    workbench,
)

# `compute` has the widest globs, so it follows the modules that narrow it.
_MODULES = (
    locations,
    instances,
    disks,
    compute,
    workbench,
    pubsublite,
    storage,
    bigquery,
    sql,
    gke,
    run,
    projects,
    others,
)
_TRAITS: dict[str, Traits] = {glob: it for module in _MODULES for glob, it in getattr(module, "TRAITS", {}).items()}
_METHODS: dict[str, Handler] = {glob: it for module in _MODULES for glob, it in getattr(module, "METHODS", {}).items()}


@cache
def traits_of(route: Route) -> Traits:
    return next((traits for glob, traits in _TRAITS.items() if fnmatchcase(route.collection, glob)), Traits())


@cache
def handler_of(route: Route) -> Handler | None:
    special = next((handler for glob, handler in _METHODS.items() if fnmatchcase(route.id, glob)), None)
    return special or standard.handler_of(route)
