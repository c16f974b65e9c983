"""Take a previewed plan through its stages, and end with one result for each change."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from fixer.base import log
from fixer.base.clock import shielded
from fixer.base.errors import FixerError, Interrupted
from fixer.base.threads import in_parallel
from fixer.execute.changes import check_witnesses, has_work, make_call, write_edits
from fixer.execute.guards import Guards, NotStarted, Tally
from fixer.execute.journal import JournalError
from fixer.execute.restores import owe, repay, stop_machine, swaps_members
from fixer.execute.scheduling import IN_FLIGHT, Lane, Pool, lanes_of
from fixer.execute.sending import Sender, Workspace
from fixer.execute.verification import objection, verify
from fixer.gcp.reading import LIST_FROM, read_all
from fixer.plan.preview import Preview, failure_of, must_stop, result_of
from fixer.plan.results import Result
from fixer.plan.secrets import scrub, shown

FRESH_SECONDS = 60
"""How long the preview's reads serve for a write. A token guards the field, but not against a recreated twin."""


@dataclass(frozen=True)
class Progress:
    total: int
    done: int
    failed: int
    retries: int


class Executor:
    def __init__(
        self,
        space: Workspace,
        preview: Preview,
        guards: Guards,
        concurrency: int | None,
        watch: Callable[[Progress], None] | None,
    ) -> None:
        self._space, self._preview, self._guards, self._watch = space, preview, guards, watch
        self._changes = preview.plan.changes
        self._concurrency = concurrency
        self._tally = Tally(guards.max_failures)
        self._results: dict[int, Result] = {}
        self._states = dict(preview.states)
        self._unverified: list[Sender] = []
        self._todo = [index for index, result in enumerate(preview.results) if result.outcome == "planned"]

    def run(self, blocked: Mapping[str, FixerError]) -> list[Result]:
        for index, result in enumerate(self._preview.results):
            if self._space.run.is_finished(index):
                self._results[index] = result
            elif result.resource in blocked:
                self._record(index, failure_of(self._changes[index], blocked[result.resource]))
            elif result.outcome != "planned":
                self._record(index, result)
        todo = self._todo = [index for index in self._todo if index not in self._results]
        canaries = todo[: self._guards.canary or 0]
        stages, halt = self._preview.plan.stages, None
        for stage in range(max(len(stages), 1)):
            here = [index for index in todo if self._changes[index].stage == stage]
            first = sorted(set(here).intersection(canaries))
            self._wave(first, halt)
            if not halt and any(not self._succeeded(index) for index in first):
                halt = "not started: a canary did not succeed"
            self._wave(here[len(first) :], halt)
            ended = (*self._results.values(), *self._preview.plan.findings)
            if stages and not stages[stage].keep_going and any(r.stage == stage and not r.ok for r in ended):
                halt = halt or f'not started: stage "{stages[stage].name}" failed'
        return [self._results[index] for index in range(len(self._changes))]

    def _succeeded(self, index: int) -> bool:
        return self._results[index].outcome in ("fixed", "unchanged")

    def _wave(self, indexes: Sequence[int], halt: str | None) -> None:
        if halt:
            for index in indexes:
                self._end(self._space.sender(index), NotStarted(halt))
            return
        # An operator who counts failures or changes in flight wants each one proved before the next starts.
        in_bulk = len(indexes) >= 2 * LIST_FROM and self._guards.max_failures is None and not self._concurrency
        lanes = lanes_of(self._changes, indexes)
        pool = Pool(lanes, lambda lane: tuple(self._changes[lane[0]].resource.split("/")[2:5]), self._lane(in_bulk))
        pool.run(min(self._concurrency or IN_FLIGHT, len(lanes)))
        with shielded():
            self._verify_in_bulk()

    def _lane(self, in_bulk: bool) -> Callable[[Lane], None]:
        def work(lane: Lane) -> None:
            debtor: Sender | None = None
            for index, then in zip(lane, [*lane[1:], None], strict=True):
                sender = self._space.sender(index, self._gate)
                sender.accepted = self._tally.accepted
                with self._about(sender):
                    error = self._attempt(self._make, sender)
                    if not error and sender.attempts:
                        # Until one change is proved, each is read back at once, so that a hopeless run ends early.
                        alone = len(lane) == 1 and not must_stop(sender.change, sender.ref.kind)
                        if in_bulk and alone and self._tally.fixed and sender.ref.kind.entry.listing.whole:
                            self._unverified.append(sender)
                            self._show_progress()
                            continue
                        with shielded():
                            error = self._attempt(verify, sender)
                    debtor = sender if (index, "power") in self._space.run.owed else debtor
                    if debtor and (error or not self._stays_stopped(sender, then)):
                        error = _both(error, self._attempt(lambda owing: repay(owing, "power"), debtor))
                        debtor = None
                    self._end(sender, error)

        return work

    def _stays_stopped(self, sender: Sender, then: int | None) -> bool:
        following = self._changes[then] if then is not None else None
        return bool(following and following.resource == sender.ref.name and must_stop(following, sender.ref.kind))

    def _make(self, sender: Sender) -> None:
        change = sender.change
        if blocker := next((self._changes[n] for n in change.needs if not self._succeeded(n)), None):
            raise NotStarted(f"not started: an earlier step did not succeed on {blocker.resource}")
        self._gate()
        self._space.clock.check()
        check_witnesses(sender)
        known = self._states.pop(change.resource, None)
        stops, swaps = must_stop(change, sender.ref.kind), swaps_members(sender)
        if stops or self._space.clock.now() - self._preview.read_at > FRESH_SECONDS:
            known = None
        if stops and not has_work(sender):
            return None
        # While something is owed, an interrupt stops new writes but not the wait that the restore depends on.
        with shielded() if stops or swaps else nullcontext():
            if stops:
                stop_machine(sender)
            if change.call:
                return make_call(sender)
            if swaps:
                owe(sender, "members")
            error = self._attempt(lambda each: write_edits(each, change.edits, known), sender)
            if error := _both(error, self._attempt(lambda owing: repay(owing, "members"), sender)):
                raise error

    def _gate(self) -> None:
        if self._space.journal.failure:
            raise self._space.journal.failure
        self._tally.check()

    def _verify_in_bulk(self) -> None:
        senders, self._unverified = self._unverified, []
        states = read_all(self._space.client, self._space.catalogue, (sender.ref for sender in senders))
        doubtful = []
        for sender in senders:
            state = states[sender.ref.name]
            if isinstance(state, dict) and not sender.change.call and not objection(sender, state):
                self._end(sender, None)
            else:
                doubtful.append(sender)

        def read_back(sender: Sender) -> None:
            with self._about(sender):
                self._end(sender, self._attempt(verify, sender))

        in_parallel(read_back, doubtful, 256)

    @staticmethod
    def _attempt(work: Callable[[Sender], None], sender: Sender) -> FixerError | None:
        try:
            work(sender)
        except FixerError as error:
            return error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # A reply of an unforeseen shape must not take the other changes down, or skip a restore.
            return FixerError(f"unexpected {type(error).__name__}: {error}; please report it")
        return None

    @contextmanager
    def _about(self, sender: Sender) -> Iterator[None]:
        with log.about(lambda text: scrub(text, sender.change.secrets), resource=sender.ref.name):
            yield

    def _end(self, sender: Sender, error: FixerError | None) -> None:
        change = sender.change
        wrote = any(sent.purpose == "change" for sent in sender.attempts)
        if not error:
            result = replace(result_of(change, "fixed" if wrote else "unchanged"), edits=shown(sender.sent_edits))
        elif not isinstance(error, NotStarted | Interrupted | JournalError):
            result = failure_of(change, error)
        elif wrote:
            last = sender.attempts[-1]
            pending = f" while operation {last.operation} was pending" if last.status == "pending" else ""
            result = failure_of(change, FixerError(f"sent but not verified: {error}{pending}"))
        else:
            reason = str(error) if isinstance(error, NotStarted) else f"not started: {error}"
            result = replace(result_of(change, "skipped", reason), edits=shown(change.edits))
        notes = tuple(note for note in self._preview.results[sender.index].notes if note.startswith("cannot be undone"))
        self._record(sender.index, replace(result, requests=sender.requests, notes=notes if wrote else ()))
        self._tally.add(result.outcome, any(sent.operation or sent.status == "done" for sent in sender.log))
        self._show_progress()

    def _record(self, index: int, result: Result) -> None:
        self._results[index] = result
        self._space.note("outcome", change=index, outcome=result.outcome, reason=result.reason)
        log.event(logging.INFO, result.outcome, resource=result.resource, reason=result.reason)

    def _show_progress(self) -> None:
        if self._watch:
            done = self._tally.ended + len(self._unverified)
            self._watch(Progress(len(self._todo), done, self._tally.failed, self._space.client.retries.count))


def _both(first: FixerError | None, second: FixerError | None) -> FixerError | None:
    return FixerError(f"{first}; also, {second}") if first and second else first or second
