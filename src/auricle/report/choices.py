"""Naming the winners of an experiment's choices, which the plan couldn't know."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain

from auricle.plan import Plan
from auricle.plan.results import Result, settings_of
from auricle.studies.choices import read_choice


def with_choices(plan: Plan) -> Plan:
    """The plan, in which each chosen result has its winner's model, recipe and settings."""
    if not any(cell.choice for cell in plan.cells):
        return plan
    winners = defaultdict(list)
    for cell in plan.cells:
        if cell.choice:
            winners[_row_of(cell)].append(cell.candidates[read_choice(cell.choice.path)])

    def named(cell: Result) -> Result:
        if not cell.choice:
            return cell
        # Seeds that chose differently stay in one row, which names each of their winners.
        labels = [
            {"model": w.model, "recipe": w.recipe} | settings_of(plan.config, cell.experiment, w)
            for w in winners[_row_of(cell)]
        ]
        shown = {
            key: " or ".join(dict.fromkeys(label[key] for label in labels if key in label))
            for key in chain(*labels)
        }
        model, recipe = shown.pop("model"), shown.pop("recipe")
        winner = cell.candidates[read_choice(cell.choice.path)]
        return replace(cell, model=model, recipe=recipe, settings=shown, members=(winner,))

    return replace(plan, cells=list(map(named, plan.cells)))


def _row_of(cell: Result) -> str:
    return repr([cell.key | {"seed": None}, cell.candidates])
