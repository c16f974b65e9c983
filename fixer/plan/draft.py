"""Reconcile many wishes into one plan: repeats count once, collisions fail, and stages compose."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from fixer.gcp.names import Ref
from fixer.plan.model import Call, Change
from fixer.plan.results import Edit, Result
from fixer.plan.secrets import shown


@dataclass(eq=False, slots=True)
class Wish:
    """What one step wants of one target, on behalf of one selected resource."""

    ref: Ref
    origin: str
    step: int
    change: Change
    """All but the edits and the call."""
    edits: list[Edit] = field(default_factory=list)
    kept: list[Edit] = field(default_factory=list)
    """Edits that hold already. They still collide with a wish for something else."""
    call: Call | None = None
    needs: tuple["Wish", ...] = ()

    @property
    def acts(self) -> bool:
        return bool(self.edits or self.call)


def _agree(ref: Ref, path: tuple[str, ...], one: object, other: object) -> bool:
    located, key = ref.kind.locate(path)
    return located.same(key, one, other)


def _collision(wishes: Sequence[Wish]) -> str | None:
    """Why the wishes for one resource cannot all be granted."""
    goals: dict[tuple[str, ...], tuple[Wish, Edit]] = {}
    calls: dict[int, tuple[Wish, Call]] = {}
    for wish in wishes:
        for edit in (*wish.edits, *wish.kept):
            rival, goal = goals.setdefault(edit.path, (wish, edit))
            if not _agree(wish.ref, edit.path, goal.after, edit.after):
                return f"{_both(rival, wish)} want different values for {'.'.join(shown([edit])[0].path)}"
        if wish.call:
            rival, call = calls.setdefault(wish.step, (wish, wish.call))
            if call.planned != wish.call.planned:
                return f"{_both(rival, wish)} want different calls of {call.method}"
    return None


def _both(one: Wish, other: Wish) -> str:
    same = one.origin == other.origin
    return f"steps {one.step + 1} and {other.step + 1}" if same else f"{one.origin} and {other.origin}"


class Draft:
    def __init__(self) -> None:
        self.findings: list[Result] = []
        self._granted: list[Wish] = []
        self._stages: list[int] = []

    def edits(self) -> dict[str, list[Edit]]:
        """What the stages so far will do to each resource."""
        found: defaultdict[str, list[Edit]] = defaultdict(list)
        for wish in self._granted:
            found[wish.ref.name] += wish.edits
        return dict(found)

    def add_stage(self, stage: int, wishes: Iterable[Wish], findings: Iterable[Result]) -> None:
        wishes = sorted(wishes, key=lambda wish: (wish.step, wish.ref.name, wish.origin))
        by_resource = defaultdict(list)
        for wish in wishes:
            by_resource[wish.ref.name].append(wish)
        settled = {(found.resource, found.reason): found for found in findings}
        for name, rivals in by_resource.items():
            if len(rivals) > 1 and (reason := _collision(rivals)):
                settled[name, reason] = Result(
                    name, "failed", f"{reason}; settle that first", kind=rivals[0].change.kind
                )
        failed = {found.resource for found in settled.values() if not found.ok}

        granted = self._grant(wishes, failed, settled)
        self._compose(granted)
        self._granted += granted
        self._stages += [stage] * len(granted)
        spoken = {name for name, _ in settled} | {wish.ref.name for wish in granted}
        quiet = [Result(n, "unchanged", kind=each[0].change.kind) for n, each in by_resource.items() if n not in spoken]
        found = [replace(result, stage=stage) if stage else result for result in (*settled.values(), *quiet)]
        self.findings += sorted(found, key=lambda result: (result.resource, result.reason or ""))

    @staticmethod
    def _grant(wishes: list[Wish], failed: set[str], settled: dict[tuple[str, str | None], Result]) -> list[Wish]:
        """One wish for each step and target, which waits for the earlier steps of those who made it."""
        granted: dict[tuple[int, str], Wish] = {}
        chains: defaultdict[str, list[Wish]] = defaultdict(list)
        broken: dict[str, Wish] = {}
        claimed: set[tuple[str, tuple[str, ...]]] = set()
        for wish in wishes:
            name, cause = wish.ref.name, broken.get(wish.origin)
            if name in failed:
                broken.setdefault(wish.origin, wish)
            elif cause and cause.step < wish.step:
                reason = f"an earlier step failed on {cause.ref.name}"
                settled[name, reason] = Result(name, "skipped", reason, kind=wish.change.kind)
            elif wish.acts:
                fresh = [edit for edit in wish.edits if (name, edit.path) not in claimed]
                claimed.update((name, edit.path) for edit in fresh)
                first = granted.setdefault((wish.step, name), wish)
                first.edits = fresh if first is wish else first.edits + fresh
                first.needs += tuple(earlier for earlier in chains[wish.origin] if earlier.step < wish.step)
                chains[wish.origin].append(first)
        return list(granted.values())

    def _compose(self, later: list[Wish]) -> None:
        """A to B, then B to C, is A to C. It happens in the later stage, which may never be reached."""
        owners = {(wish.ref.name, edit.path): (wish, edit) for wish in self._granted for edit in wish.edits}
        for wish in later if owners else ():
            edits = []
            for edit in wish.edits:
                if owner := owners.get((wish.ref.name, edit.path)):
                    owner[0].edits.remove(owner[1])
                    edit = Edit(edit.path, owner[1].before, edit.after, edit.sensitive or owner[1].sensitive)
                if not _agree(wish.ref, edit.path, edit.before, edit.after):
                    edits.append(edit)
            wish.edits = edits

    def finish(self) -> tuple[list[Change], list[Result]]:
        position: dict[Wish, int] = {}
        changes: list[Change] = []
        for wish, stage in zip(self._granted, self._stages, strict=True):
            if wish.acts:
                position[wish] = len(changes)
                needs = tuple(sorted({position[earlier] for earlier in wish.needs if earlier in position}))
                changes.append(replace(wish.change, edits=tuple(wish.edits), call=wish.call, stage=stage, needs=needs))
        changed = {change.resource for change in changes}
        cancelled = {w.ref.name: (w, s) for w, s in zip(self._granted, self._stages, strict=True) if not w.acts}
        quiet = [
            Result(n, "unchanged", kind=w.change.kind, stage=s) for n, (w, s) in cancelled.items() if n not in changed
        ]
        return changes, self.findings + quiet
