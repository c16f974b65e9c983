"""Where each service departs from the standard methods. Keys are globs on discovery ids; the first match wins."""

from fnmatch import fnmatchcase
from functools import cache

from fixer.sandbox import standard
from fixer.sandbox.call import Handler
from fixer.sandbox.discovery import Route
from fixer.sandbox.record import Traits
from fixer.sandbox.services import compute, disks, instances, locations, pubsublite, workbench

_TRAITS = instances.TRAITS | disks.TRAITS | compute.TRAITS | workbench.TRAITS | pubsublite.TRAITS
_METHODS = (
    locations.METHODS | instances.METHODS | disks.METHODS | compute.METHODS | workbench.METHODS | pubsublite.METHODS
)


@cache
def traits_of(route: Route) -> Traits:
    return next((traits for glob, traits in _TRAITS.items() if fnmatchcase(route.collection, glob)), Traits())


@cache
def handler_of(route: Route) -> Handler | None:
    special = next((handler for glob, handler in _METHODS.items() if fnmatchcase(route.id, glob)), None)
    return special or standard.handler_of(route)
