"""Find the resources that a playbook is to work on: by name, or by sweeping projects."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from fixer.base.errors import InputError, some
from fixer.base.threads import in_parallel
from fixer.gcp.catalogue import Catalogue
from fixer.gcp.client import Client
from fixer.gcp.errors import ApiError
from fixer.gcp.kinds import Kind
from fixer.gcp.listing import Lister
from fixer.gcp.names import Ref, match, region_of, split_name, within
from fixer.gcp.projects import default_project, projects_under
from fixer.plan.results import Result
from fixer.plan.scope import Scope, Target


def gap(name: str, kind: Kind | None, error: ApiError) -> Result:
    return Result(name, "failed", f"the listing is incomplete: {error}", kind=kind.name if kind else None)


@dataclass
class Selection:
    client: Client
    catalogue: Catalogue
    scope: Scope
    kinds: Sequence[Kind]
    findings: list[Result] = field(default_factory=list)

    def projects(self) -> list[str]:
        found, gaps = projects_under(self.client, self.scope.roots)
        self.findings += [gap(f"//cloudresourcemanager.googleapis.com/{at}", None, gaps[at]) for at in sorted(gaps)]
        return sorted({*self.scope.projects, *found})

    def named(self, targets: Sequence[Target]) -> dict[Ref, list[Target]]:
        """Each resource once, with every mention of it."""
        refs: dict[Ref, list[Target]] = defaultdict(list)
        bare: list[Target] = []
        for target in targets:
            try:
                if "/" in split_name(target.name)[1]:
                    refs[self._placed(self.catalogue.ref(target.name, self.kinds))].append(target)
                elif self.kinds:
                    bare.append(target)
                else:
                    raise InputError(f'"{target.name}" is a bare name; give --kind, or the full name')
            except InputError as error:
                raise InputError(f"{target.place}: {error}" if target.place else str(error)) from None
        for target, ref in self._look_up(bare) if bare else ():
            refs[ref].append(target)
        return {ref: refs[ref] for ref in sorted(refs, key=lambda ref: ref.name) if self.scope.owns(ref.project)}

    def _placed(self, ref: Ref) -> Ref:
        """A name that contradicts the flags beside it is more likely a slip than a wish."""
        projects, locations = self.scope.projects, self.scope.locations
        known = ref.project in ("", "_") or ref.project.isdigit() or any(project.isdigit() for project in projects)
        if projects and not self.scope.roots and ref.project not in projects and not known:
            raise InputError(f"{ref.path} is not in --project {some(projects)}; correct the name or drop the flag")
        if ref.location not in ("", "global") and not within(ref.location, locations):
            raise InputError(f"{ref.path} is not in --location {some(locations)}; correct the name or drop the flag")
        return ref

    def _look_up(self, targets: list[Target]) -> list[tuple[Target, Ref]]:
        projects = self.projects() if self.scope.projects or self.scope.roots else [default_project() or ""]
        if projects == [""]:
            raise InputError(f'"{targets[0].name}" is a bare name; give --project, or the full name')
        if len(projects) == len(self.kinds) == 1 and (pattern := self._only_place(self.kinds[0], projects[0])):
            made = [match(self.kinds[0], pattern.replace("*", target.name.strip())) for target in targets]
            return [(target, ref) for target, ref in zip(targets, made, strict=True) if ref]

        places = [(kind, project) for kind in self.kinds for project in projects]
        inventories = in_parallel(
            lambda place: Lister(self.client, self.catalogue, place[1], self.scope.locations).inventory(place[0]),
            places,
        )
        gaps = [error for inventory in inventories for error in inventory.gaps]
        by_id = defaultdict(list)
        for ref, _ in (item for inventory in inventories for item in inventory.items):
            by_id[ref.id].append(ref)
        found = []
        for target in targets:
            matches = by_id[target.name.strip()]
            if len(matches) > 1:
                choices = some(ref.name for ref in matches)
                raise InputError(f'"{target.name}" could be {choices}; give --location or the full name')
            if gaps:
                reason = f"the bare name cannot be looked up: {gaps[0]} A full name needs no listing."
                self.findings.append(Result(target.name, "failed", reason))
            elif matches:
                found.append((target, matches[0]))
            else:
                kinds = some(kind.name for kind in self.kinds)
                reason = f"not found: there is no {kinds} of this name in {some(projects)}. Check the name and project."
                self.findings.append(Result(target.name, "failed", reason))
        return found

    def _only_place(self, kind: Kind, project: str) -> str | None:
        """The relative name with `*` for the id, if the flags leave no doubt about the rest."""
        location = self.scope.locations[0] if len(self.scope.locations) == 1 else "*"
        is_zone = region_of(location) != location
        patterns = list(kind.entry.collections.values())
        if is_zone and len(patterns) > 1:
            patterns = [pattern for pattern in patterns if "/zones/" in pattern]
        if len(patterns) != 1 or ("/zones/" in patterns[0] and not is_zone):
            return None
        above, _, last = patterns[0].rpartition("/")
        above = above.replace("projects/*", f"projects/{project}")
        for level in ("locations", "zones", "regions"):
            above = above.replace(f"/{level}/*", f"/{level}/{location}")
        return None if "*" in above else f"{above}/{last}"
