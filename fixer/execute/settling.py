"""Before a run is resumed or undone: let its open requests end, and pay what it owes."""

import time

from fixer.base.errors import FixerError
from fixer.base.threads import in_parallel
from fixer.execute.changes import LATE_EFFECT_SECONDS
from fixer.execute.history import Run, Sent
from fixer.execute.restores import repay
from fixer.execute.sending import Sender, Workspace
from fixer.gcp.client import CONNECTIONS
from fixer.gcp.errors import ApiError, Cause
from fixer.gcp.operations import StillPending
from fixer.gcp.values import dig
from fixer.plan.calls import is_done, method_of
from fixer.plan.rule import has_landed


def open_business(run: Run) -> set[int]:
    """The changes that have a request of unknown fate, or that owe a restore."""
    return {sent.change for sent in run.unsettled()} | {change for change, _ in run.owed}


def settle(space: Workspace, resuming: bool) -> dict[str, FixerError]:
    """Returns the resources that could not be settled, which must be left alone."""
    unsettled = {sent.change: sent for sent in space.run.unsettled()}
    blocked: dict[str, FixerError] = {}

    def wait(index: int) -> None:
        sender = space.sender(index)
        try:
            _wait_for(sender, unsettled[index], resuming)
        except FixerError as error:
            blocked[sender.ref.name] = error

    def pay(index: int) -> None:
        sender = space.sender(index)
        for what in ("members", "power") if sender.ref.name not in blocked else ():
            try:
                repay(sender, what, settled=True)
            except FixerError as error:
                blocked[sender.ref.name] = error

    in_parallel(wait, unsettled, CONNECTIONS)
    in_parallel(pay, {change for change, _ in space.run.owed}, CONNECTIONS)
    return blocked


def _wait_for(sender: Sender, sent: Sent, resuming: bool) -> None:
    call = sender.change.call
    if sent.status == "pending":
        method = method_of(call) if call and sent.purpose == "change" else sender.ref.kind.api.method(sent.method)
        try:
            return sender.await_operation(sent, method)
        except StillPending as error:
            # Finished operations expire. The read-back then decides.
            if not isinstance(error.__cause__, ApiError) or error.__cause__.cause is not Cause.MISSING:
                raise
    owing = any(change == sender.index for change, _ in sender.space.run.owed.copy())
    if resuming and not owing and sent.purpose == "change" and (sent.request_id or not call):
        return None  # Sending it again is harmless, and quicker than watching for it.
    sender.space.wait_until(lambda: _took_effect(sender, sent), sent.time + LATE_EFFECT_SECONDS - time.time())
    return None


def _took_effect(sender: Sender, sent: Sent) -> bool:
    change, kind = sender.change, sender.ref.kind
    state = sender.space.client.find(sender.ref)
    if sent.purpose in ("stop", "start"):
        assert kind.entry.power
        power = kind.entry.power
        return bool(dig(state, power.field) != (power.running if sent.purpose == "stop" else power.stopped))
    if change.call:
        return is_done(change.call, sender.ref, state)
    edits = [change.edits[n] for n in sent.edits] or [edit.reversed() for edit in sender.sent_edits]
    return state is None or all(has_landed(kind, edit, state) for edit in edits)
