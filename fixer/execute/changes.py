"""Make one change: apply the rule to the newest known state and write, until nothing is left to do."""

from collections.abc import Sequence

from fixer.base.errors import FixerError
from fixer.execute.sending import Sender
from fixer.gcp.errors import ApiError, Cause
from fixer.gcp.operations import is_asynchronous
from fixer.gcp.values import Json, dig
from fixer.plan.calls import call_write, is_done, method_of, work_out
from fixer.plan.results import Edit
from fixer.plan.rule import check_identity, pending
from fixer.plan.writes import Write, next_write

LATE_EFFECT_SECONDS = 20
"""How long to watch for the effect of a request that got no reply and cannot safely be repeated."""


def fresh(sender: Sender) -> Json:
    """The resource now, which must be the one that was planned for."""
    state = sender.space.client.find(sender.ref)
    check_identity(sender.change.identity or {}, state)
    assert state is not None
    return state


def check_witnesses(sender: Sender) -> None:
    for name, identity in sender.change.witnesses.items():
        check_identity(identity, sender.space.client.find(sender.space.catalogue.ref(name)), name)


def has_work(sender: Sender) -> bool:
    change, ref = sender.change, sender.ref
    return bool(work_out(change, ref, fresh(sender)) if change.call else pending(ref.kind, change.edits, fresh(sender)))


def _guarded(sender: Sender, edits: Sequence[Edit], state: Json) -> bool:
    """Whether a write built on this state would be refused if the state were out of date."""
    tokens = [sender.ref.kind.locate(edit.path)[0].rule.token for edit in edits]
    return all(token and dig(state, token) is not None for token in tokens)


def write_edits(sender: Sender, edits: Sequence[Edit], known: Json | None = None, purpose: str = "change") -> None:
    left = list(edits)
    state = known if known and _guarded(sender, left, known) else None
    last: Write | None = None

    def attempt() -> None:
        nonlocal left, state, last
        state = state or fresh(sender)
        if todo := pending(sender.ref.kind, left, state):
            last = next_write(sender.ref, state, todo, sender.change.secrets)
        elif not (last and sender.unanswered and sender.repeats(last)):
            left = []
            return
        # With nothing left to do after a lost reply, the same request id fetches the operation that did it.
        assert last
        try:
            sender.deliver(last, purpose)
        except ApiError as error:
            safe = error.cause is Cause.THROTTLED or (error.cause is not Cause.CONFLICT and sender.repeats(last))
            state = state if safe and _guarded(sender, left, state) else None
            raise
        left = [edit for edit in todo if edit not in last.edits]
        state = last = None

    while left:
        sender.space.client.retries.run(attempt)


def make_call(sender: Sender) -> None:
    change, ref, space = sender.change, sender.ref, sender.space
    call = change.call
    assert call and call.planned
    last = call_write(call, ref, call.planned)

    def attempt() -> None:
        nonlocal last
        lost = sender.unanswered
        if not (lost and sender.repeats(last)):
            if lost and lost in sender.log and is_asynchronous(method_of(call)):
                # Its operation may be running unseen, and a second call could then do the work twice.
                if not space.wait_until(lambda: is_done(call, ref, space.client.find(ref)), LATE_EFFECT_SECONDS):
                    raise FixerError(f"no reply came to {call.method}, and it may yet take effect; look, then resume")
                return
            if not (values := work_out(change, ref, space.client.find(ref))):
                return
            last = call_write(call, ref, values)
        sender.deliver(last)

    space.client.retries.run(attempt)
