"""One playbook with its input, checked as far as possible before any resource is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from fixer.base.errors import InputError, some
from fixer.gcp.catalogue import Catalogue
from fixer.gcp.kinds import Kind
from fixer.gcp.names import Ref
from fixer.gcp.values import Json
from fixer.plan.ensure import wishes
from fixer.plan.scope import Scope, Target
from fixer.plan.secrets import scrub
from fixer.plan.selection import Selection
from fixer.plan.steps import Subject
from fixer.playbook.checks import check, check_where
from fixer.playbook.expressions import holds, roots
from fixer.playbook.params import Setting, bind, secrets_in
from fixer.playbook.playbook import Playbook
from fixer.playbook.templates import mentions, render


@dataclass(frozen=True)
class Job:
    name: str
    playbook: Playbook
    scope: Scope
    layers: Sequence[Sequence[Setting]]
    targets: Sequence[Target] | None
    """None sweeps the scope. An empty list is nothing to do."""
    keep_going: bool = False

    @cached_property
    def params(self) -> Json:
        return bind(self.playbook.definition.params, *self.layers)

    @cached_property
    def conditions(self) -> list[str]:
        return [where for where in (self.playbook.definition.select.where, self.scope.where) if where]

    def kinds(self, catalogue: Catalogue) -> list[Kind]:
        own, asked = catalogue.kinds(self.playbook.definition.select.kind), catalogue.kinds(self.scope.kinds)
        if own and "all" in self.scope.kinds:
            return own
        if own and (stray := [kind.name for kind in asked if kind not in own]):
            raise InputError(f"{self.playbook.name} works on {some(kind.name for kind in own)}, not on {stray[0]}")
        return asked or own

    def prepare(self, selection: Selection) -> list[Subject] | None:
        """Check the input, and return the named resources, or None for a sweep."""
        definition, catalogue = self.playbook.definition, selection.catalogue
        bind(definition.params, *self.layers, partial=True)
        if self.targets is None:
            self._check_sweep(selection.kinds)
            self._check_kinds(catalogue, selection.kinds)
            self._check_values(catalogue, self.params, selection.kinds, None)
            return None
        if self.playbook.creates and not self.scope.locations and any("/" not in t.name for t in self.targets):
            raise InputError("a bare name does not say where to create it; give --location, or the full name")
        named = selection.named(self.targets)
        self._check_kinds(catalogue, list(dict.fromkeys(ref.kind for ref in named)))
        subjects = []
        for ref, mentioned in named.items():
            own = [setting for target in mentioned for setting in target.settings]
            params = bind(definition.params, *self.layers, own) if own else self.params
            try:
                self._check_values(catalogue, params, [ref.kind], ref)
            except InputError as error:
                raise InputError(f"{mentioned[0].place}: {error}" if own else str(error)) from None
            subjects.append(Subject(ref, params))
        return subjects

    def _check_sweep(self, kinds: Sequence[Kind]) -> None:
        if self.playbook.creates:
            raise InputError(f"{self.playbook.name} creates a resource; name it, as `fixer show` does in its example")
        if not self.scope.projects and not self.scope.roots:
            raise InputError("name a resource, or give --project, --folder or --organization to sweep")
        if not kinds:
            raise InputError(f"{self.playbook.name} works on any kind; give --kind (`fixer kinds` lists them)")

    def _check_kinds(self, catalogue: Catalogue, kinds: Sequence[Kind]) -> None:
        if not self.playbook.definition.select.kind:
            if any("labels" in step.ensure and step.target is None for step in self.playbook.definition.steps):
                for kind in kinds:
                    kind.field("labels")  # The user's choice of kind is at fault, not a line of the playbook.
            check(self.playbook, catalogue, kinds)
        if self.scope.where:
            try:
                check_where(self.scope.where, self.playbook, kinds)
            except InputError as error:
                raise InputError(f"where: {error}") from None

    def _check_values(self, catalogue: Catalogue, params: Json, kinds: Iterable[Kind], ref: Ref | None) -> None:
        """Refuse what is wrong whatever the resources hold, so that it is said once and nothing is planned."""
        definition = self.playbook.definition
        variables = {"params": params} | ({"ref": ref.parts()} if ref else {})
        for requirement in definition.require:
            if (ref or "ref" not in roots(requirement.that)) and not holds(requirement.that, variables):
                message = str(render(requirement.message, variables)).strip()
                raise InputError(scrub(message, secrets_in(definition.params, params)))
        for step in definition.steps:
            targets = kinds if step.target is None else catalogue.kinds([step.kind] if step.kind else [])
            for path, ensure in () if step.when or step.require else step.ensure.items():
                fixed = {name: value for name, value in ensure.operations.items() if mentions(value) <= {"params"}}
                for kind in targets:
                    wishes(kind.field(path), render(fixed, variables), {})
