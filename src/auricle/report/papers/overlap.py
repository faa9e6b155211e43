"""The overlap paper's arithmetic, on its published AUCs or on ours.

An AUC table has the columns size, patch, stride, dataset and auc.
"""

import pandas as pd

from auricle.config.datasets import split_reference
from auricle.config.model_names import VitName, parse_vit
from auricle.report.seed_groups import SeedGroup, grouped

DATASETS = {"opib": "OPIB", "awe": "AWE", "wput": "WPUT", "earvn": "EarVN1.0"}
AUC_COLUMNS = ["size", "patch", "stride", "dataset", "auc"]


def percentage_variation(aucs: pd.DataFrame) -> pd.DataFrame:
    """Equation 2: the AUC at half the stride against that without overlap, as the column `pv`."""
    pairs = aucs[aucs["stride"] * 2 == aucs["patch"]].merge(
        aucs[aucs["stride"] == aucs["patch"]], on=["size", "patch", "dataset"], suffixes=("", "_b")
    )
    return pairs.assign(pv=(pairs["auc"] / pairs["auc_b"] - 1) * 100)


def equal_token_control(aucs: pd.DataFrame) -> pd.DataFrame:
    """As above, but against the model without overlap that has as many tokens."""
    tokens = [VitName("", p, s).tokens for p, s in zip(aucs["patch"], aucs["stride"], strict=True)]
    aucs = aucs.assign(tokens=tokens)
    pairs = aucs[aucs["stride"] < aucs["patch"]].merge(
        aucs[aucs["stride"] == aucs["patch"]], on=["size", "tokens", "dataset"], suffixes=("", "_b")
    )
    return pairs.assign(pv=(pairs["auc"] / pairs["auc_b"] - 1) * 100)


def vit_runs(seed_groups: list[SeedGroup]) -> list[list[SeedGroup]]:
    """Our ViTs, in groups that differ only in the model and the test set."""
    vits = [each for each in seed_groups if parse_vit(each.first.model)]
    return grouped(vits, "experiment", "recipe", "train_condition", "condition", "protocol")


def aucs_by_run(seed_groups: list[SeedGroup]) -> dict[str, pd.DataFrame]:
    """By title, the runs that have several ViTs to set side by side."""
    runs = [run for run in vit_runs(seed_groups) if len(grouped(run, "model")) > 1]
    by_ear = {"subject": "", "ear": ", by ear"}
    return {run_title(run) + by_ear[run[0].first.protocol]: our_aucs(run) for run in runs}


def run_title(run: list[SeedGroup]) -> str:
    first = run[0].first
    tested = f", tested {first.condition}" if first.condition != first.train_condition else ""
    return f"{first.experiment}: {first.recipe}, {first.train_condition}{tested}"


def our_aucs(run: list[SeedGroup]) -> pd.DataFrame:
    rows = []
    for each in run:
        vit = parse_vit(each.first.model)
        assert vit is not None
        rows.append((vit.size.upper(), vit.patch, vit.stride, each.title, each.mean("auc")))
    return pd.DataFrame(rows, columns=AUC_COLUMNS)


def paper_dataset(seed_group: SeedGroup) -> str | None:
    release = seed_group.config.datasets[split_reference(seed_group.first.dataset)[0]].release_id
    return release if release in DATASETS else None
