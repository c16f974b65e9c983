"""List the resources of a kind in a project, and say what could not be listed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fixer.base.errors import InputError
from fixer.base.threads import in_parallel
from fixer.gcp.catalogue import Catalogue
from fixer.gcp.client import Client
from fixer.gcp.discovery import Method, Request, find_method
from fixer.gcp.errors import ApiError, Cause
from fixer.gcp.kinds import Kind
from fixer.gcp.names import Ref, host_for, location_in, match, path_arguments, region_of, within
from fixer.gcp.values import Json, dig, relative_name

_UNREACHABLE = ("unreachable", "unreachables", "unreachableLocations", "missingZones", "failedLocations")


@dataclass
class Inventory:
    items: list[tuple[Ref, Json]] = field(default_factory=list)
    gaps: list[ApiError] = field(default_factory=list)
    """Why the items may not be all that there is."""


def pages(client: Client, request: Request) -> Iterator[Json]:
    seen: set[str] = set()
    page = client.read(request)
    yield page
    while token := page.get("nextPageToken"):
        if token in seen:
            raise ApiError(Cause.REFUSED, f"{request.method.id} repeated a page token; try again")
        seen.add(token)
        page = client.read(request.with_query("pageToken", token))
        yield page


def items_of(method: Method, page: Json) -> list[Json]:
    """A page's resources: the list of objects in it, or in each scope of an aggregated page."""
    scopes = page.get("items", {}).values() if method.name == "aggregatedList" else [page]
    lists = (value for scope in scopes for key, value in scope.items() if isinstance(value, list) and key != "warnings")
    return [item for value in lists for item in value if isinstance(item, dict)]


def _unreachable(page: Json) -> list[str]:
    places = [str(place) for key in _UNREACHABLE for place in page.get(key, ())]
    if isinstance(page.get("items"), dict):
        places += [scope for scope, part in page["items"].items() if dig(part, "warning.code") == "UNREACHABLE"]
    for warning in [page.get("warning", {}), *page.get("warnings", ())]:  # Compute; Cloud SQL.
        if "UNREACHABLE" in warning.get("code", "") and not places:
            places.append(warning.get("region") or warning.get("message", "a location"))
    return places


class Lister:
    def __init__(self, client: Client, catalogue: Catalogue, project: str, locations: Sequence[str] = ()) -> None:
        self._client, self._catalogue, self._project = client, catalogue, project
        self._locations = list(locations)

    def inventory(self, kind: Kind, max_pages: int | None = None) -> Inventory:
        found = Inventory()
        try:
            if kind.entry.listing.method == "get":
                ref = match(kind, kind.entry.collections[kind.collection].replace("*", self._project))
                assert ref
                return Inventory([(ref, self._client.get(ref))])
            method = kind.api.method(f"{kind.collection}.{kind.entry.listing.method}")
            parents = self._parents(kind, method, found)
        except ApiError as error:
            return Inventory(gaps=[error])
        in_parallel(lambda parent: self._read(kind, method, parent, found, max_pages), parents, 16)
        found.items = sorted({ref.path: (ref, item) for ref, item in found.items}.values(), key=lambda x: x[0].path)
        return found

    def _parents(self, kind: Kind, method: Method, found: Inventory) -> list[str]:
        listing, project = kind.entry.listing, f"projects/{self._project}"
        pattern = kind.entry.collections[kind.collection].rsplit("/", 2)[0].removesuffix("/global")
        if not pattern.startswith("projects/"):
            raise InputError(f"{kind.name} resources do not live in projects; name them one by one")
        if method.name == "aggregatedList" or pattern.count("/") == 1:
            return [project]
        level = pattern.split("/")[2]
        if pattern.count("/") == 3 and level in ("locations", "regions", "zones"):
            return [f"{project}/{level}/{location}" for location in self._locations_of(kind, level)]
        if listing.parent or f"{kind.collection.rpartition('.')[0]}.get" in kind.api.methods:
            above = listing.parent or f"{kind.collection.rpartition('.')[0]}@{kind.entry.version}"
            parents = self.inventory(self._catalogue.kind(above))
            found.gaps += parents.gaps
            return [ref.path for ref, _ in parents.items]
        raise InputError(f"{kind.name} resources cannot be listed by project; name them one by one")

    def _locations_of(self, kind: Kind, level: str) -> list[str]:
        listing = kind.entry.listing
        if listing.any_location:
            return ["-"]
        own = (f"{kind.collection.partition(f'.{level}')[0]}.{level}.list", f"{kind.api.name}.{level}.list")
        method = next((kind.api.methods[each] for each in own if each in kind.api.methods), None)
        method = find_method(listing.locations) if listing.locations else method
        if not method:
            if not self._locations:
                raise InputError(f"the API of {kind.name} does not list its locations; give --location")
            return self._locations
        request = method.build(path_arguments(method, f"projects/{self._project}"), project=self._project)
        places = (item for page in pages(self._client, request) for item in items_of(method, page))
        names = (place.get("locationId") or place["name"].rpartition("/")[2] for place in places)
        return [name for name in names if within(name, self._locations)]

    def _read(self, kind: Kind, method: Method, parent: str, found: Inventory, max_pages: int | None) -> None:
        args = path_arguments(method, parent) | kind.entry.listing.args
        if method.parameters.get("project", {}).get("location") == "query":
            args["project"] = self._project
        if "returnPartialSuccess" in method.parameters:
            args["returnPartialSuccess"] = True
        request = method.build(args, None, host_for(kind, method, location_in(parent)), self._project)
        missed: list[str] = []
        try:
            for number, page in enumerate(pages(self._client, request), 1):
                missed += _unreachable(page)
                for item in items_of(method, page):
                    ref = _ref_of(kind, parent, item)
                    if ref and within(ref.location or item.get("location") or item.get("region", ""), self._locations):
                        found.items.append((ref, item))
                if number == max_pages:
                    break
        except ApiError as error:
            found.gaps.append(error)
        for place in sorted(set(missed)):
            location = location_in(place) or place
            if " " in place or within(location, self._locations) or location in map(region_of, self._locations):
                found.gaps.append(ApiError(Cause.REFUSED, f"{place} is unreachable; try again later"))


def _ref_of(kind: Kind, parent: str, item: Json) -> Ref | None:
    """An item's name, or None if an aggregated listing also holds another collection's resources."""
    if kind.api.name == "compute":
        return match(kind, relative_name(item.get("selfLink", "")))
    name = str(dig(item, kind.entry.listing.id))
    if name.startswith("projects/"):
        # Some APIs answer with the project's number, which would make one resource look like two.
        path = "/".join([*parent.split("/")[:2], *name.split("/")[2:]])
    else:
        pattern = kind.entry.collections[kind.collection].split("/")
        above = "projects/_" if pattern[1] == "_" else parent.replace("/-", f"/{item.get('location')}")
        path = f"{above}/{pattern[-2]}/{name}"
    if name == "None" or not (ref := match(kind, path)):
        raise ApiError(Cause.REFUSED, f"a listed {kind.name} has no name that fixer can read; name them one by one")
    return ref
