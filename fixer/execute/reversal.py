"""The plan that undoes a run."""

from dataclasses import replace

from fixer.execute.history import Run, Sent
from fixer.gcp.catalogue import Catalogue
from fixer.plan.model import Change, Plan, Stage
from fixer.plan.preview import result_of, why_final
from fixer.plan.results import Result
from fixer.plan.secrets import shown


def undo_plan(run: Run, catalogue: Catalogue) -> Plan:
    """Last first, what was sent and not refused: never what the run skipped or found already right."""
    attempts = run.attempts()
    last_stage = max(len(run.plan.stages) - 1, 0)
    changes: list[Change] = []
    findings: list[Result] = []
    waits_for: dict[int, list[int]] = {}
    for index in sorted(attempts, reverse=True):
        if sent := [each for each in attempts[index] if each.purpose == "change"]:
            original = run.plan.changes[index]
            change = replace(original, stage=last_stage - original.stage, needs=tuple(waits_for.get(index, ())))
            if reverse := _reverse(change, sent, catalogue, findings):
                for needed in original.needs:
                    waits_for.setdefault(needed, []).append(len(changes))
                changes.append(replace(reverse, witnesses={}))
    stages = tuple(Stage(stage.name, keep_going=True) for stage in reversed(run.plan.stages))
    return Plan(run.plan.endpoint, f"undo {run.id}", tuple(changes), tuple(findings), (), stages)


def _reverse(change: Change, sent: list[Sent], catalogue: Catalogue, findings: list[Result]) -> Change | None:
    if call := change.call:
        if call.undo:
            return replace(change, call=replace(call.undo, reverses=replace(call, undo=None)))
        findings.append(result_of(change, "skipped", f"cannot be undone: {why_final(change)}"))
        return None
    edits = []
    for position in sorted({position for each in sent for position in each.edits}, reverse=True):
        edit = change.edits[position]
        if final := catalogue.kind(change.kind).locate(edit.path)[0].rule.final:
            findings.append(replace(result_of(change, "skipped", f"cannot be undone: {final}"), edits=shown([edit])))
        else:
            edits.append(edit.reversed())
    return replace(change, edits=tuple(edits)) if edits else None
