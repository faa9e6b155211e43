"""All that reaches into Snakemake's internals, so that auricle behaves alike wherever it is used.

Snakemake reruns a job by the times of its files, and under a `module` statement it skips a
workflow's handlers and ignores its profile. Both are put right here, in a way that leaves the
user's own rules and handlers as they are.
"""

import atexit
import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any

from snakemake import common
from snakemake import rules as snakemake_rules
from snakemake.jobs import Reason
from snakemake.logging import logger
from snakemake.persistence import NO_PARAMS_CHANGE

from auricle.runtime.run_lock import holding, lift_dead_locks

Hook = Callable[[], None]


@cache
def quicken_planning() -> None:
    """Spare Snakemake two costs that grow with the jobs: sweeps for garbage, and signatures."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    read = common.get_function_params
    remembered = lru_cache(1024)(read)
    common.get_function_params = snakemake_rules.get_function_params = lambda function: (
        remembered if isinstance(function, FunctionType) else read
    )(function)


def attach(
    workflow: Any,
    rules: Collection[str],
    *,
    stale_outputs: Callable[[], Iterable[Path]],
    is_local: bool,
    handlers: Mapping[str, Hook],
) -> None:
    """Take charge of what reruns these rules, and add handlers for `start`, `success` or `error`.

    A job of theirs runs only if its output is missing, is forced by the user or is among the
    `stale_outputs`, or if a job that it rests on runs.
    """
    execute, build_dag, stale = workflow.execute, workflow._build_dag, set[str]()

    # These are called once the user's whole Snakefile has been read.
    def before_execution(*given: Any, **named: Any) -> Any:
        if workflow.is_main_process:
            stale.update(map(str, stale_outputs()))
        for name, handler in handlers.items():
            setattr(workflow, f"_on{name}", _followed_by(getattr(workflow, f"_on{name}"), handler))
        return execute(*given, **named)

    def before_dag() -> None:
        workflow.dag._reason = _Reasons(rules)
        workflow.dag.forcefiles.update(stale)
        workflow.dag_settings.force_incomplete = True
        if workflow.is_main_process and not workflow.output_settings.dryrun:
            _lift_dead_locks(workflow.persistence, is_local)
        build_dag()

    workflow.execute, workflow._build_dag = before_execution, before_dag


def _followed_by(theirs: Callable[[Any], None], ours: Hook) -> Callable[[Any], None]:
    def both(log: Any) -> None:
        theirs(log)
        ours()

    return both


def _lift_dead_locks(persistence: Any, is_local: bool) -> None:
    lock = persistence.lock

    @contextmanager
    def lock_with_holder() -> Iterator[None]:
        with lock(), holding(map(Path, getattr(persistence, "_lockfile", {}).values())):
            yield

    if lift_dead_locks():
        logger.warning("An earlier run here was killed. Its lock is lifted, and this run goes on.")
    if is_local:  # a cluster's jobs outlive their Snakemake, and the user has to cancel them
        persistence.lock = lock_with_holder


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
        self._rules = rules

    def __missing__(self, job: Any) -> Reason:
        return self.setdefault(job, _ByContent() if job.rule.name in self._rules else Reason())
