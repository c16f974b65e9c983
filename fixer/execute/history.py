"""Runs, as their journals tell them."""

import getpass
import os
import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from fixer.base.errors import InputError, nearest
from fixer.execute.journal import FORMAT, VERSION, Journal, JournalError, publish, read_records
from fixer.gcp.values import Json
from fixer.plan.model import Plan
from fixer.plan.results import Edit, Outcome
from fixer.plan.storage import plan_from_json, plan_to_json

_RUN = re.compile(r"\d{8}-\d{6}-[0-9a-f]{5}")


@dataclass
class Sent:
    """One attempt at one request."""

    number: int
    change: int
    purpose: str
    """`change`, or `stop`, `start` or `restore` around it."""
    method: str
    request: Json
    digest: str
    edits: list[int]
    request_id: str | None
    time: float
    status: str = "sent"
    """`sent` until answered, then `pending` while its operation runs, and at last `done`, `error` or `refused`.
    `lapsed` if its end was never seen: it may have had an effect, but is no longer waited for."""
    operation: str | None = None
    error: str | None = None

    @property
    def open(self) -> bool:
        return self.status in ("sent", "pending")


@dataclass
class Run:
    id: str
    started: float
    user: str
    identity: str
    plan: Plan
    undoes: str | None
    size: int
    checksum: int
    sent: dict[int, Sent] = field(default_factory=dict)
    by_change: dict[int, list[Sent]] = field(default_factory=dict)
    outcomes: dict[int, tuple[Outcome, str | None]] = field(default_factory=dict)
    owed: set[tuple[int, str]] = field(default_factory=set)
    """A change, and the `power` or the `members` that it took away and has not yet given back."""
    resumed: list[Json] = field(default_factory=list)
    ended: bool = False
    undone_by: str | None = None

    def outcome(self, change: int) -> Outcome | None:
        return self.outcomes[change][0] if change in self.outcomes else None

    def is_finished(self, change: int) -> bool:
        return self.outcome(change) in ("fixed", "unchanged")

    def attempts(self, change: int, purpose: str | None = None) -> list[Sent]:
        """A change's attempts that may have had an effect."""
        made = self.by_change.get(change, ())
        return [sent for sent in made if sent.status != "refused" and purpose in (None, sent.purpose)]

    def sent_edits(self, change: int) -> list[Edit]:
        """The edits that this run may have made: never those that it skipped or found already right."""
        positions = {position for sent in self.attempts(change, "change") for position in sent.edits}
        return [self.plan.changes[change].edits[position] for position in sorted(positions)]

    def unsettled(self) -> list[Sent]:
        """The attempts of unfinished changes whose fate is unknown."""
        return [sent for sent in self.sent.values() if sent.open and not self.is_finished(sent.change)]

    def open_business(self) -> set[int]:
        """The changes that have a request of unknown fate, or that owe a restore."""
        return {sent.change for sent in self.unsettled()} | {change for change, _ in self.owed}

    def replay(self, record: Json) -> None:
        match record["event"]:
            case "send":
                sent = Sent(**{key: value for key, value in record.items() if key not in ("event", "sum")})
                self.sent[sent.number] = sent
                self.by_change.setdefault(sent.change, []).append(sent)
            case "reply":
                sent = self.sent[record["number"]]
                sent.status, sent.error = record["status"], record.get("error")
                sent.operation = record.get("operation", sent.operation)
            case "outcome":
                self.outcomes[record["change"]] = (record["outcome"], record["reason"])
            case "owe":
                self.owed.add((record["change"], record["what"]))
            case "repaid":
                self.owed.discard((record["change"], record["what"]))
            case "undone":
                self.undone_by = record["by"]
            case "resume":
                self.ended = False
                self.resumed.append({key: record[key] for key in ("time", "user", "identity")})
            case "end":
                self.ended = True
            case unknown:
                raise ValueError(unknown)


def operator(identity: str) -> Json:
    try:
        user = getpass.getuser()
    except (OSError, KeyError):  # A container may run as a user who has no name.
        user = "unknown"
    return {"user": f"{user}@{socket.gethostname()}", "identity": identity}


class History:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get("FIXER_STATE_DIR") or platformdirs.user_state_dir("fixer"))

    def ids(self) -> list[str]:
        """Newest first."""
        return sorted((path.stem for path in self.folder.glob("*.jsonl") if _RUN.fullmatch(path.stem)), reverse=True)

    def path(self, run: str) -> Path:
        return self.folder / f"{run}.jsonl"

    def load(self, run: str, pass_undos: bool = False) -> Run:
        """A run by its id, or `latest`."""
        ids = self.ids()
        if run == "latest":
            if found := next((each for each in map(self._read, ids) if not (pass_undos and each.undoes)), None):
                return found
            raise InputError(f"{self.folder} holds no run; commit one first, or check --state-dir")
        if run not in ids:
            raise InputError(f'no run "{run}" in {self.folder}' + nearest(run, ids, "`fixer history` lists them"))
        return self._read(run)

    def _read(self, run_id: str) -> Run:
        (head, *records), size, checksum = read_records(self.path(run_id))
        try:
            plan = plan_from_json(head["plan"])
            run = Run(run_id, head["time"], head["user"], head["identity"], plan, head["undoes"], size, checksum)
            for record in records:
                run.replay(record)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.path(run_id)}: the journal is damaged, or from a newer fixer") from error
        return run

    @contextmanager
    def begin(self, plan: Plan, identity: str, undoes: str | None) -> Iterator[tuple[Run, Journal]]:
        """Start a run. Its plan is on disk before this yields."""
        now = datetime.now(UTC)
        run_id = f"{now:%Y%m%d-%H%M%S}-{now.microsecond:05x}"
        who = operator(identity)
        head = {"format": FORMAT, "version": VERSION, "run": run_id, **who, "undoes": undoes}
        path = self.path(run_id)
        draft = path.with_suffix(".new")  # A crash in the first record must not leave a `latest` that holds no run.
        with self._locked(run_id):
            try:
                with closing(Journal(draft)) as first:
                    first.append("start", durable=True, **head, plan=plan_to_json(plan))
                publish(draft, path)
            except (JournalError, OSError) as error:
                draft.unlink(missing_ok=True)
                raise InputError(str(error)) from error
            run = Run(run_id, now.timestamp(), who["user"], identity, plan, undoes, first.size, first.checksum)
            with self._opened(run) as journal:
                yield run, journal

    @contextmanager
    def reopen(self, run_id: str, size: int) -> Iterator[tuple[Run, Journal]]:
        """Take over a run whose journal had this size when it was previewed."""
        with self._locked(run_id):
            run = self._read(run_id)
            if run.size != size:
                raise InputError(f"another process worked on run {run_id} after the preview; run the command again")
            with self._opened(run) as journal:
                yield run, journal

    def _opened(self, run: Run) -> closing[Journal]:
        try:
            return closing(Journal(self.path(run.id), run.size, run.checksum))
        except JournalError as error:
            raise InputError(str(error)) from error

    @contextmanager
    def _locked(self, run_id: str) -> Iterator[None]:
        from filelock import FileLock, Timeout  # Only a commit pays for this import.

        lock = FileLock(self.folder / f"{run_id}.lock", blocking=False, mode=0o600)
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire()
        except Timeout as error:
            raise InputError(f"another process is working on run {run_id}; wait for it to end") from error
        except OSError as error:
            raise InputError(
                f"{self.folder}: no journal can be kept here ({error.strerror}); use --state-dir"
            ) from error
        try:
            yield
        finally:
            lock.release()
