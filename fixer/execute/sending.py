"""Send the writes of one change: journal each, wait for its operation, and never repeat one unsafely."""

import itertools
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fixer.base.errors import FixerError, Interrupted
from fixer.execute.history import Run, Sent
from fixer.execute.journal import Journal
from fixer.gcp.catalogue import Catalogue
from fixer.gcp.client import Client
from fixer.gcp.discovery import Method
from fixer.gcp.errors import ApiError, Cause, operation_error
from fixer.gcp.names import Ref
from fixer.gcp.operations import Operations, is_asynchronous, is_done, operation_path
from fixer.gcp.values import Json
from fixer.plan.model import Change
from fixer.plan.preview import ref_of
from fixer.plan.results import Edit
from fixer.plan.rule import has_landed
from fixer.plan.secrets import scrub
from fixer.plan.writes import Write

REQUEST_ID_SECONDS = 1800
"""How long a request id is trusted. Services pick their own period, commonly an hour or more."""


class Workspace:
    """What all the changes of a run share."""

    def __init__(self, client: Client, catalogue: Catalogue, run: Run, journal: Journal) -> None:
        self.client = client.committing()
        self.catalogue, self.run, self.journal = catalogue, run, journal
        self.clock, self.timeout = client.clock, client.transport.timeout
        self.operations = Operations(client)
        self.numbers = itertools.count(max(run.sent, default=0) + 1)
        self._attempts = run.attempts()

    def sender(self, index: int, gate: Callable[[], None] = lambda: None) -> "Sender":
        change = self.run.plan.changes[index]
        return Sender(self, index, change, ref_of(change, self.catalogue), gate, self._attempts.setdefault(index, []))

    def note(self, event: str, durable: bool = False, **fields: Any) -> None:
        """Add a record to the journal, and to the run as it is known in memory."""
        self.journal.append(event, durable, **fields)
        self.run.replay({"event": event, "time": time.time(), **fields})

    def wait_until(self, ready: Callable[[], bool], seconds: float) -> bool:
        deadline, pause = self.clock.now() + min(seconds, self.timeout), 0.2
        while not ready():
            if (left := deadline - self.clock.now()) <= 0:
                return False
            self.clock.sleep(min(pause, left))
            pause = min(pause * 2, 5)
        return True


@dataclass
class Sender:
    space: Workspace
    index: int
    change: Change
    ref: Ref
    gate: Callable[[], None]
    """Raises if the run's guards forbid starting another change."""
    attempts: list[Sent]
    """Those that may have had an effect, including an earlier process's."""
    accepted: Callable[[], None] = lambda: None
    log: list[Sent] = field(default_factory=list)
    """Every attempt of this process."""
    _retry: Sent | None = None

    @property
    def unanswered(self) -> Sent | None:
        """The last attempt, if no reply to it ever came."""
        return self.attempts[-1] if self.attempts and self.attempts[-1].status == "sent" else None

    @property
    def sent_edits(self) -> list[Edit]:
        positions = {position for sent in self.attempts if sent.purpose == "change" for position in sent.edits}
        return [self.change.edits[position] for position in sorted(positions)]

    @property
    def requests(self) -> tuple[Json, ...]:
        """What this process sent, without the attempts that it made again."""
        pairs = itertools.zip_longest(self.log, self.log[1:])
        return tuple(
            sent.request for sent, then in pairs if sent.status == "done" or not then or then.method != sent.method
        )

    def repeats(self, write: Write) -> str | None:
        """The request id of the attempt that this write would repeat exactly."""
        for sent in filter(None, (self._retry, self.unanswered)):
            if sent.digest == write.digest and time.time() - sent.time < REQUEST_ID_SECONDS:
                return sent.request_id
        return None

    def deliver(self, write: Write, purpose: str = "change") -> None:
        """One attempt, to the end of its operation."""
        request, method = write.request, write.request.method
        request_id = None
        if method.request_id and f"{method.request_id}=" not in request.url:
            request_id = self.repeats(write) or str(uuid.uuid4())
            request = request.with_query(method.request_id, request_id)
        number = next(self.space.numbers)
        try:
            reply = self.space.client.send(request, lambda: self._announce(number, write, purpose, request_id))
        except FixerError as error:
            cause = error.cause if isinstance(error, ApiError) else None
            if (sent := self.space.run.sent.get(number)) and cause is not Cause.UNCERTAIN:
                self.conclude(sent, "refused", error)
                self._retry = None if cause is Cause.CONFLICT else sent
            raise
        self._retry = None
        self.accepted()
        sent, failure = self.space.run.sent[number], None
        if is_asynchronous(method):
            sent.operation = operation_path(method, self.ref, reply)
            if is_done(reply):
                failure = operation_error(reply)
            else:
                self.space.note("reply", number=number, status="pending", operation=sent.operation)
                failure = self.space.operations.wait(method, self.ref, sent.operation)
        self.ended(sent, failure, write.edits)
        if failure:
            raise failure

    def await_operation(self, sent: Sent, method: Method) -> None:
        """Pick up an operation that an earlier process started."""
        assert sent.operation
        edits = [self.change.edits[position] for position in sent.edits]
        self.ended(sent, self.space.operations.wait(method, self.ref, sent.operation), edits)

    def ended(self, sent: Sent, failure: ApiError | None, edits: Sequence[Edit]) -> None:
        self.conclude(sent, "error" if failure else "done", failure)
        # A broken operation may have done part of its work, which undo must know.
        if failure and (failure.cause is not Cause.REFUSED or (edits and not self._shows_any(edits))):
            self.conclude(sent, "refused", failure)

    def _shows_any(self, edits: Sequence[Edit]) -> bool:
        state = self.space.client.find(self.ref)
        return state is not None and any(has_landed(self.ref.kind, edit, state) for edit in edits)

    def conclude(self, sent: Sent, status: str, error: FixerError | None = None) -> None:
        text = error and scrub(str(error), self.change.secrets)
        self.space.note("reply", number=sent.number, status=status, operation=sent.operation, error=text)
        if status == "refused":
            self.attempts.remove(sent)

    def _announce(self, number: int, write: Write, purpose: str, request_id: str | None) -> None:
        if purpose in ("change", "stop"):
            if self.space.clock.interrupted.is_set():
                raise Interrupted("interrupted")
            if not self.log:
                self.gate()
        edits = [self.change.edits.index(edit) for edit in write.edits] if purpose == "change" else []
        what = {"method": write.request.method.id, "request": write.shown, "digest": write.digest, "edits": edits}
        self.space.note("send", True, number=number, change=self.index, purpose=purpose, request_id=request_id, **what)
        self.attempts.append(self.space.run.sent[number])
        self.log.append(self.space.run.sent[number])
