"""The de-occlusion paper's arithmetic, on its published AUCs or on ours."""

import pandas as pd

from auricle.report.papers.published import published

_CLOSE = 0.03  # as Table I's caption says; its printed colours follow 2.5%


def colour(auc: float, baseline: float) -> str | None:
    """Green above the baseline, and orange at most 3% of it below."""
    if auc > baseline:
        return "green"
    return "orange" if auc >= baseline * (1 - _CLOSE) else None


def published_cells() -> pd.DataFrame:
    """Table I with the columns model, input, dataset, auc and spread."""
    table = published("deocclusion_table1")
    patch = table["patch"].astype(str)
    return table.assign(model="vit_" + table["size"].str.lower() + "_p" + patch + "_s" + patch)


def gains(cells: pd.DataFrame, treated: str, baseline: str) -> pd.DataFrame:
    """For each dataset and for all, the count of `cells`, the `wins` and the `mean_gain`."""
    aucs = cells.pivot(index=["dataset", "model"], columns="input", values="auc")
    gain = (aucs[treated] - aucs[baseline]).dropna()
    groups = {str(dataset): each for dataset, each in gain.groupby("dataset")}
    groups |= {"all": gain} if len(groups) > 1 else {}
    rows = [(name, len(each), (each > 0).sum(), each.mean()) for name, each in groups.items()]
    return pd.DataFrame(rows, columns=["dataset", "cells", "wins", "mean_gain"])
