"""What a change takes away for a moment and must give back: a machine's power, or a list's old member."""

from fixer.base.clock import shielded
from fixer.base.errors import FixerError
from fixer.execute.changes import LATE_EFFECT_SECONDS, fresh, write_edits
from fixer.execute.sending import Sender
from fixer.execute.verification import READ_BACK_SECONDS
from fixer.gcp.values import dig
from fixer.plan.preview import power_write
from fixer.plan.rule import Stale, has_landed, pending


def swaps_members(sender: Sender) -> bool:
    """Whether the change removes a member in one call and adds its replacement in another."""
    apart = [edit for edit in sender.change.edits if sender.ref.kind.locate(edit.path)[0].rule.add]
    return {edit.after is None for edit in apart} == {True, False}


def owe(sender: Sender, what: str) -> None:
    sender.space.note("owe", durable=True, change=sender.index, what=what)


def stop_machine(sender: Sender) -> None:
    power = sender.ref.kind.entry.power
    assert power
    status = dig(fresh(sender), power.field)
    if status == power.running:
        owe(sender, "power")
        _switch(sender, "stop", power.stopped)
    elif status != power.stopped:
        raise FixerError(f"the machine is {status}; this step needs it {power.running} or {power.stopped}")


def _switch(sender: Sender, method: str, goal: str) -> None:
    power, space = sender.ref.kind.entry.power, sender.space
    assert power
    status = None

    def reach(*wanted: str) -> None:
        def arrived() -> bool:
            nonlocal status
            status = dig(fresh(sender), power.field)
            return status in wanted

        if not space.wait_until(arrived, space.timeout):
            raise FixerError(f"the machine is still {status}, not {goal}, after {space.timeout:g} s (--timeout)")

    def attempt() -> None:
        reach(power.running, power.stopped)
        if status != goal:
            sender.deliver(power_write(sender.ref, method), method)

    space.client.retries.run(attempt)
    reach(goal)
    sender.lapse(sender.attempts(method))


def repay(sender: Sender, what: str) -> None:
    """Give back what is owed, if anything."""
    if (sender.index, what) not in sender.space.run.owed:
        return
    with shielded():
        try:
            (_start_machine if what == "power" else _put_back)(sender)
        except Stale:
            pass  # A resource that is gone, or that someone else has taken over, is owed nothing.
        except FixerError as error:
            problem = "the machine may be left stopped" if what == "power" else "what was removed is not yet put back"
            raise FixerError(f"{problem} ({error}); resume or undo the run") from error
    sender.space.note("repaid", change=sender.index, what=what)


def _start_machine(sender: Sender) -> None:
    power = sender.ref.kind.entry.power
    assert power
    if any(sent.open for sent in sender.attempts("stop")):
        # Until the stop has shown, a running machine proves nothing.
        if not sender.space.wait_until(lambda: dig(fresh(sender), power.field) == power.stopped, LATE_EFFECT_SECONDS):
            raise FixerError("it may still be stopping")
        sender.lapse(sender.attempts("stop"))
    _switch(sender, "start", power.running)


def _put_back(sender: Sender) -> None:
    state, kind = fresh(sender), sender.ref.kind
    if all(has_landed(kind, edit, state) for edit in sender.change.edits):
        return
    if any(sent.open for sent in sender.attempts()[-1:]):
        raise FixerError("a request may yet take effect")
    taken = [edit for edit in sender.space.run.sent_edits(sender.index) if kind.locate(edit.path)[0].rule.add]
    back = [edit.reversed() for edit in taken]
    write_edits(sender, back, purpose="restore")
    if not sender.space.wait_until(lambda: not pending(kind, back, fresh(sender)), READ_BACK_SECONDS):
        raise FixerError("a fresh read does not show it")
