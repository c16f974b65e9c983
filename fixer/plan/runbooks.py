"""Turn a runbook into the jobs of its stages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fixer.base.documents import load_document
from fixer.base.errors import InputError, nearest
from fixer.base.models import mistakes, validated
from fixer.plan.job import Job
from fixer.plan.scope import Scope, Target
from fixer.playbook.library import Library
from fixer.playbook.params import Setting, bind, settings_in
from fixer.playbook.runbook import Runbook


def runbook_jobs(
    path: Path, library: Library, scope: Scope, layers: Sequence[Sequence[Setting]], keep_going: bool
) -> tuple[str, list[Job]]:
    """A runbook's name and stages. The caller's scope and settings win over the file's shared ones."""
    document = load_document(path)
    runbook = validated(Runbook, document)
    shared = [settings_in(document, "params"), *layers]
    own = runbook.scope
    jobs, found = [], []
    for index, stage in enumerate(runbook.stages):
        try:
            playbook = library.load(stage.playbook, path.parent)
            where = " && ".join(f"({each})" for each in (stage.where, scope.where) if each is not None)
            placed = (
                Scope(own.project, own.folder, own.organization) if not scope.projects and not scope.roots else scope
            )
            aim = replace(placed, locations=scope.locations or own.location, kinds=stage.kind, shard=scope.shard)
            names = playbook.definition.params
            taken = [[setting for setting in layer if setting.key.partition(".")[0] in names] for layer in shared]
            targets = [Target(name, place=document.place(["stages", index])) for name in stage.resources]
            job = Job(
                stage.name or playbook.name,
                playbook,
                replace(aim, where=where or None),
                [*taken, settings_in(document, "stages", index, "params")],
                targets if "resources" in stage.model_fields_set else None,
                keep_going or stage.keep_going,
            )
            job.kinds(library.catalogue)
            bind(names, *job.layers)
            jobs.append(job)
        except InputError as error:
            found.append((("stages", index), str(error)))
    if found:
        raise mistakes(document, found)
    known = {name for job in jobs for name in job.playbook.definition.params}
    for setting in (setting for layer in shared for setting in layer):
        if (name := setting.key.partition(".")[0]) not in known:
            raise InputError(f'{setting.place}: no stage has a parameter "{name}"' + nearest(name, known))
    return runbook.name, jobs
