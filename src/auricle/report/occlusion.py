"""occlusion.csv: what restoring wins back of the accuracy that an occlusion costs."""

from collections import defaultdict
from typing import Any

import pandas as pd

from auricle.config.experiments import CLEAN, OCCLUDED
from auricle.metrics.intervals import compare
from auricle.plan import Plan
from auricle.plan.results import OcclusionResult
from auricle.report.scores import scores_frame
from auricle.report.seed_groups import SeedGroup
from auricle.studies.scores import read_metrics

_SCORER = ("experiment", "train_dataset", "train_condition", "dataset", "model", "recipe")
_FIGURES = ["pictures", "error", "auc", "gain", "gain_low", "gain_high", "won_back"]

Variant = tuple[str, str]  # its condition, and which masks it was restored by


def occlusion_frame(plan: Plan) -> pd.DataFrame:
    """Means over seeds. `gain` is over the occluded images, with its interval."""
    by_scorer: dict[tuple[str, ...], dict[Variant, list[OcclusionResult]]] = defaultdict(dict)
    for found in plan.occlusion_results:
        labels = found.result.key | {"recipe": found.result.recipe_title}
        variants = by_scorer[tuple(labels[column] for column in _SCORER)]
        variants.setdefault((found.result.condition, found.masks), []).append(found)
    rows = [
        dict(zip(_SCORER, scorer, strict=True)) | row
        for scorer, variants in by_scorer.items()
        for row in _rows(plan, variants)
    ]
    return pd.DataFrame(rows, columns=[*_SCORER, "condition", "masks", *_FIGURES])


def _rows(plan: Plan, variants: dict[Variant, list[OcclusionResult]]) -> list[dict[str, Any]]:
    seeds = {variant: [seed.result for seed in found] for variant, found in variants.items()}
    groups = {v: SeedGroup(plan.config, own, scores_frame(own)) for v, own in seeds.items()}
    aucs = pd.Series({variant: group.mean("auc") for variant, group in groups.items()}, dtype=float)
    floor, ceiling, rows = aucs[OCCLUDED, ""], aucs[CLEAN, ""], []
    for (condition, masks), (first, *_) in variants.items():
        auc = aucs[condition, masks]
        row = {
            "condition": condition,
            "masks": masks,
            "pictures": len(pd.read_parquet(first.images.path / "manifest.parquet")),
            "error": first.error and read_metrics(first.error.path)["error"],
            "auc": auc,
            "gain": auc - floor,
            "won_back": (auc - floor) / (ceiling - floor) if ceiling > floor else None,
        }
        ours, theirs = (groups[v].estimates("auc") for v in [(condition, masks), (OCCLUDED, "")])
        if ours and theirs:
            gain = compare(ours, theirs)
            row |= {"gain_low": gain.low, "gain_high": gain.high}
        rows.append(row)
    return rows
