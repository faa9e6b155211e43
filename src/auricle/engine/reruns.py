"""Letting contents decide what reruns, and running auricle's handlers wherever it is used.

Snakemake reruns a job by the times of its files, and under a `module` statement it skips a
workflow's handlers and ignores its profile. Both are put right here, in a way that leaves the
user's own rules and handlers as they are.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from snakemake.jobs import Reason
from snakemake.persistence import NO_PARAMS_CHANGE

from auricle.engine.patching import refuse_version, replace, require
from auricle.engine.renamed_rules import refuse_renamed_rules
from auricle.engine.run_lock import lift_dead_locks, note_lock_holder

Hook = Callable[[], None]


def attach(
    workflow: Any,
    rules: Collection[str],
    *,
    stale_outputs: Callable[[], Iterable[Path]],
    is_local: bool,
    handlers: Mapping[str, Hook],
    plain_errors: Callable[[], AbstractContextManager[None]],
) -> None:
    """Take charge of what reruns these rules, and add handlers for `start`, `success` or `error`.

    A job of theirs runs only if its output is missing, is forced by the user or is among the
    `stale_outputs`, or if a job that it rests on runs.
    `plain_errors` is a context that reports errors.
    """
    require(workflow, "execute", "_build_dag")
    execute, build_dag, stale = workflow.execute, workflow._build_dag, set[str]()

    def require_our_reasons() -> None:
        with plain_errors():
            if not isinstance(getattr(workflow.dag, "_reason", None), _Reasons):
                refuse_version("it no longer calls `_build_dag`")

    # These are called once the user's whole Snakefile has been read.
    def before_execution(*given: Any, **named: Any) -> Any:
        with plain_errors():
            refuse_renamed_rules(workflow)
            if workflow.is_main_process:
                stale.update(map(str, stale_outputs()))
            for name, handler in [("start", require_our_reasons), *handlers.items()]:
                _add_handler(workflow, name, handler)
        outcome = execute(*given, **named)
        require_our_reasons()  # no handler runs if there seems to be nothing to do
        return outcome

    def before_dag() -> None:
        with plain_errors():
            replace(workflow.dag, "_reason", _Reasons(rules))
            replace(workflow.dag_settings, "force_incomplete", True)
            require(workflow.dag, "forcefiles")
            workflow.dag.forcefiles.update(stale)
            if workflow.is_main_process and not workflow.output_settings.dryrun:
                lift_dead_locks()
                if is_local:  # a cluster's jobs outlive their Snakemake, and have to be cancelled
                    note_lock_holder(workflow.persistence)
            build_dag()
            _require_decided_by_content(workflow.dag, rules, stale)

    workflow.execute, workflow._build_dag = before_execution, before_dag


def _add_handler(workflow: Any, event: str, handler: Hook) -> None:
    require(workflow, f"_on{event}")
    earlier = getattr(workflow, f"_on{event}")

    def both(log: Any) -> None:
        earlier(log)
        handler()

    setattr(workflow, f"_on{event}", both)


def _require_decided_by_content(dag: Any, rules: Collection[str], stale: set[str]) -> None:
    for job in (job for job in dag.jobs if job.rule.name in rules):
        if not isinstance(dag.reason(job), _ByContent):
            refuse_version("it no longer keeps the reasons to run a job in `_reason`")
        if not stale.isdisjoint(job.output) and not dag.needrun(job):
            refuse_version("it would not make an outdated file again")


def _fixed(value: Callable[[], Any]) -> Any:
    return property(lambda _: value(), lambda *_: None)


class _ByContent(Reason):
    """A reason to run a job that is deaf to files' times and to Snakemake's own metadata."""

    updated_input = _fixed(set)
    params_changed = _fixed(lambda: NO_PARAMS_CHANGE)
    code_changed = input_changed = software_stack_changed = _fixed(bool)
    no_metadata = outdated_metadata = _fixed(bool)


class _Reasons(dict[Any, Reason]):
    def __init__(self, rules: Collection[str]) -> None:
        require(Reason(), *(name for name in vars(_ByContent) if not name.startswith("_")))
        self._rules = rules

    def __missing__(self, job: Any) -> Reason:
        return self.setdefault(job, _ByContent() if job.rule.name in self._rules else Reason())
