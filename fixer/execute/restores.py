"""What a change takes away for a moment and must give back: a machine's power, or a list's old member."""

from fixer.base.clock import shielded
from fixer.base.errors import FixerError
from fixer.execute.changes import fresh, write_edits
from fixer.execute.sending import Sender
from fixer.gcp.values import dig
from fixer.plan.preview import power_write
from fixer.plan.rule import Stale, has_landed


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


def repay(sender: Sender, what: str, settled: bool = False) -> None:
    """Give back what is owed, if anything. Until it is `settled`, an open request might still undo the repayment."""
    if (sender.index, what) not in sender.space.run.owed:
        return
    problem = "the machine may be left stopped" if what == "power" else "what was removed is not yet put back"
    last = sender.attempts[-1] if sender.attempts else None
    if last and last.open and not settled and (what == "members" or last.purpose == "stop"):
        raise FixerError(f"{problem}; resume or undo the run")
    with shielded():
        try:
            (_start_machine if what == "power" else _put_back)(sender)
        except FixerError as error:
            # A resource that is gone, or that someone else has taken over, is owed nothing.
            if not isinstance(error, Stale):
                raise FixerError(f"{problem} ({error}); resume or undo the run") from error
    sender.space.note("repaid", change=sender.index, what=what)


def _start_machine(sender: Sender) -> None:
    assert sender.ref.kind.entry.power
    _switch(sender, "start", sender.ref.kind.entry.power.running)


def _put_back(sender: Sender) -> None:
    state, kind = fresh(sender), sender.ref.kind
    if not all(has_landed(kind, edit, state) for edit in sender.change.edits):
        landed = [edit for edit in sender.sent_edits if kind.locate(edit.path)[0].rule.add]
        write_edits(sender, [edit.reversed() for edit in landed], purpose="restore")
