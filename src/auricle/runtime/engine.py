"""All that reaches into Snakemake's internals, so that auricle behaves alike wherever it is used.

Under a `module` statement, Snakemake skips a workflow's handlers and ignores its profile. So these
are attached here instead, in a way that leaves the user's own rules and handlers as they are.
"""

from collections.abc import Callable, Collection
from typing import Any

from snakemake.jobs import Reason

Hook = Callable[[], None]


def attach(workflow: Any, rules: Collection[str], **handlers: Hook) -> None:
    """Take charge of what reruns these rules, and add `onstart`, `onsuccess` or `onerror`."""
    build_dag = workflow._build_dag

    # Only now has the user's whole Snakefile been read.
    def build() -> None:
        workflow.dag._reason = _Reasons(rules)
        workflow.dag_settings.force_incomplete = True
        for name, handler in handlers.items():
            setattr(workflow, f"_{name}", _followed_by(getattr(workflow, f"_{name}"), handler))
        build_dag()

    workflow._build_dag = build


def _followed_by(theirs: Callable[[Any], None], ours: Hook) -> Callable[[Any], None]:
    def both(log: Any) -> None:
        theirs(log)
        ours()

    return both


class _OurReason(Reason):
    """A job's path holds its settings and its stage's version, so edited code reruns nothing."""

    _never: Any = property(lambda _: False, lambda *_: None)
    code_changed = input_changed = software_stack_changed = _never


class _Reasons(dict[Any, Reason]):
    def __init__(self, rules: Collection[str]) -> None:
        self._rules = rules

    def __missing__(self, job: Any) -> Reason:
        return self.setdefault(job, _OurReason() if job.rule.name in self._rules else Reason())
