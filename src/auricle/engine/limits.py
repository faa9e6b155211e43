"""Limits and groups that Snakemake takes only from the command line."""

from collections.abc import Iterable
from typing import Any

from auricle.engine.patching import refuse_version, require


def limit_cores(workflow: Any, cores: int) -> None:
    """Snakemake would believe --cores, even on a machine with fewer."""
    workflow.global_resources["_cores"] = cores
    if workflow.cores != cores:
        refuse_version("it no longer takes the number of cores from the resource `_cores`")


def name_groups(workflow: Any, groups: Iterable[str], parent: str) -> None:
    """Say that these groups of jobs are of one kind, which `join_groups` can then name."""
    require(workflow, "parent_groupids")
    workflow.parent_groupids.update(dict.fromkeys(groups, parent))


def join_groups(workflow: Any, parent: str, most: int) -> None:
    """Submit a group's jobs together even where they don't depend on each other.

    Snakemake makes these settings only after it has read the rules, so call it no sooner.
    """
    settings = workflow.group_settings
    require(settings, "group_components")
    settings.group_components = {parent: most, **settings.group_components}
