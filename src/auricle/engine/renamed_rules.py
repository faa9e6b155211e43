"""Refusing an option that names a rule by its stage, which Snakemake would pass over in silence."""

from typing import Any

from auricle.errors import AuricleError
from auricle.plan.stages import STAGES


def refuse_renamed_rules(workflow: Any) -> None:
    """A stage's name was once that of its rule. A user's own rule may have it now."""
    resources, dag = workflow.resource_settings, workflow.dag_settings
    named = {*resources.overwrite_resources, *resources.overwrite_threads}
    named |= {*workflow.group_settings.overwrite_groups, *dag.forcerun, *dag.until, *dag.omit_from}
    renamed = sorted(named & STAGES.keys() - {rule.name for rule in workflow.rules})
    if renamed:
        raise AuricleError(
            f"There is no rule `{renamed[0]}`. It is now called `{STAGES[renamed[0]].rule}`, so "
            "write that in your command or profile."
        )
