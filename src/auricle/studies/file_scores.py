"""The metrics of scores that another tool has written to files."""

from typing import Any

import numpy as np
import pandas as pd

from auricle.metrics.given_scores import score_lists
from auricle.metrics.search import Searches


def score_comparisons(table: pd.DataFrame, threshold: float | None = None) -> dict[str, Any]:
    """The metrics of a table with the columns `genuine` and `score`, in which NaN is a failure.

    With the columns `claimed`, `real` and `probe`, it also gives those of a search, if it is one.
    """
    scores, genuine = table["score"].to_numpy(), table["genuine"].to_numpy()
    failed = np.isnan(scores)
    kinds = scores[genuine & ~failed], scores[~genuine & ~failed]
    metrics: dict[str, Any] = score_lists(*kinds)
    if failed.any():
        metrics |= {"failures_to_acquire": int(failed.sum()), "fta": float(failed.mean())}
    if threshold is not None:
        metrics["fmr"] = float((kinds[1] >= threshold).mean())
        metrics["fnmr"] = float((kinds[0] < threshold).mean())
    if "probe" in table and _is_whole_search(table):
        searches = _searches(table)
        shown = searches.metrics
        del shown["map"]  # a file needn't compare a probe with each of the gallery's images
        metrics |= {k: v for k, v in shown.items() if "fnir" not in k or not searches.mated.all()}
        metrics |= {} if threshold is None else searches.rates_at(threshold)
    return metrics


def _is_whole_search(table: pd.DataFrame) -> bool:
    """Whether each probe is compared with every identity. A rank among fewer would flatter."""
    identities = table.groupby(["real", "probe"], sort=False)["claimed"].nunique()
    return bool((identities == table["claimed"].nunique()).all())


def _searches(table: pd.DataFrame) -> Searches:
    """A failure returns nobody, so it is a miss at every rank, as in ISO/IEC 19795-1."""
    table = table.assign(probe=table.groupby(["real", "probe"], sort=False).ngroup())
    best = table.groupby(["probe", "claimed"], sort=False).agg({"score": "max", "genuine": "any"})
    best = best.reset_index()
    own = best[best["genuine"]].set_index("probe")["score"]
    probes = best.assign(reaches=best["score"] >= best["probe"].map(own)).groupby("probe")
    rank, top = probes["reaches"].sum(), probes["score"].max().fillna(-np.inf)
    identities = best["claimed"].nunique()
    rank[own.index[own.isna()]] = identities + 1
    return Searches(identities, rank.to_numpy(), top.to_numpy(), np.zeros(len(rank)))
