"""The jobs by which an experiment chooses among its runs, and scores only the chosen one.

The plan can't know the winner. So a `chosen` job takes the place of each candidate's job, and
links to the winner's files once `choose` has run.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from auricle.config.experiments import Member
from auricle.config.metrics import STUDY_METRICS
from auricle.config.only import Only
from auricle.config.studies import Study
from auricle.config.sweeps import as_text
from auricle.plan.jobs import Job, Parents, digest


def rivals(experiment: Study) -> list[list[Member]]:
    """The grid's networks, in the groups from which one each is chosen."""
    assert experiment.choose is not None
    groups = defaultdict(list)
    for member in experiment.grid.trained:
        factors = {"model": member.model, "recipe": member.recipe, **member.settings}
        groups[tuple(as_text(factors[key]) for key in experiment.choose.for_each)].append(member)
    return list(groups.values())


def is_whole(only: Only, members: Sequence[Member], seeds: Sequence[int]) -> bool:
    """Whether `only` selects all candidates. A choice among fewer would be another result."""
    models, recipes = [m.model for m in members], [m.recipe for m in members]
    chooses = Only(model=only.model, recipe=only.recipe, seed=only.seed)
    return chooses.takes(model=models, recipe=recipes, seed=seeds)


def choice(
    experiment: Study,
    members: Sequence[Member],
    seeds: Sequence[int],
    validation: Callable[[Member, int], Job],
) -> Job:
    """The job that finds the member whose validation metric has the best mean over these seeds."""
    assert experiment.choose is not None
    scored = [[validation(member, seed) for seed in seeds] for member in members]
    metric = experiment.choose.by or STUDY_METRICS[experiment.study][0]
    settings = {"metric": metric, "candidates": [[job.key for job in jobs] for jobs in scored]}
    parents = {"validations": [job for jobs in scored for job in jobs]}
    return Job("choose", f"best-{metric}-of-{len(members)}", settings, parents)


def chosen(choice: Job, candidates: Sequence[Job], seed: int, **more: Job | Sequence[Job]) -> Job:
    """The job that holds the files of the chosen candidate. They come in the choice's order."""
    parents: Parents = {"choice": choice, "candidates": candidates, **more}
    order = digest([job.key for job in candidates])  # a key counts equal parents once
    return Job("chosen", f"{choice.name}-seed{seed}", {"order": order}, parents)
