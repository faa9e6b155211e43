"""The protocols beyond all pairs, on one set's embeddings. Jobs and `auricle score` share them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.config.base import unknown
from auricle.config.protocols import PairSet, Search
from auricle.data.pair_lists import read_pairs
from auricle.data.protocols import Checksums, ImageFinder, checked_roles, read_roles
from auricle.data.tables import first_where
from auricle.errors import AuricleError
from auricle.metrics.cosines import unit_vectors
from auricle.metrics.counting import count_pairs
from auricle.metrics.error_analysis import worst_errors
from auricle.metrics.estimate import Estimate, mean_estimate
from auricle.metrics.fairness import GroupRates, group_rates
from auricle.metrics.given_scores import count_scores, fold_accuracy, pair_estimates
from auricle.metrics.jackknife import jackknife
from auricle.metrics.pairs import AllPairs, PairRule
from auricle.metrics.roc import Roc
from auricle.metrics.search import Searches, draw_gallery, search
from auricle.metrics.verification import metrics_of
from auricle.studies.breakdowns import UNKNOWN, groups_of

ROLES = ("gallery", "probe")
ERROR_COLUMNS = (
    *("kind", "subject", "image", "other_subject", "other_image", "score", "own_score"),
    *("false_matches", "false_non_matches"),
)
FPIRS = np.logspace(-3, 0, 31)  # of the curve


@dataclass(frozen=True)
class Scored:
    """What one protocol gives."""

    metrics: dict[str, Any]
    estimates: dict[str, Estimate]
    curve: dict[str, list[float]]


@dataclass(frozen=True)
class TestSet:
    """Embeddings with a table that has a row for each: its `subject`, and any other columns."""

    embeddings: NDArray[Any]
    images: pd.DataFrame
    identities: pd.Series
    name: str  # for messages
    threads: int
    checksums: Checksums | None = None
    left_out: tuple[str, ...] = ()  # paths that a file may list, but that are not scored

    def without(self, ids: Collection[str]) -> "TestSet":
        """The set without these images, and without the lines of files that name them."""
        if not ids:
            return self
        kept = ~self.images["id"].isin(ids).to_numpy()
        return replace(
            self,
            embeddings=self.embeddings[kept],
            images=self.images[kept],
            identities=self.identities[kept],
            left_out=tuple(self.images["path"][~kept]),
        )

    @cached_property
    def finder(self) -> ImageFinder:
        """It numbers the images that are left out after all others."""
        return ImageFinder([*self.column("path"), *self.left_out], self.checksums, self.name)

    def column(self, name: str) -> pd.Series:
        if (groups := groups_of(self.images, name)) is None:
            raise AuricleError(f"{self.name} has an {unknown('column', name, self.images.columns)}")
        return groups

    def galleries(self, settings: Search) -> Iterator[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
        """For each draw, the rows that take part, and which of them are enrolled."""
        everyone = np.arange(len(self.images))
        if settings.file:
            listed = read_roles(settings.file.expanduser(), self.finder, ROLES)
            for _, draw in listed[listed["row"] < len(everyone)].groupby("draw", sort=False):
                yield draw["row"].to_numpy(), (draw["role"] == "gallery").to_numpy()
        elif settings.column:
            unit = self.images.index.name or "line"
            roles = checked_roles(
                self.column(settings.column).replace(UNKNOWN, ""), ROLES, self.name, str(unit)
            )
            yield everyone, (roles == "gallery").to_numpy()
        else:
            people = self.images["subject"], self.identities
            for seed in range(settings.draws):
                yield everyone, draw_gallery(*people, settings.images, settings.non_mated, seed)

    def search(self, settings: Search) -> Scored:
        """Each figure is the mean over the draws."""
        found: list[Searches] = []
        subjects = []
        for rows, enrolled in self.galleries(settings):
            is_all = np.array_equal(rows, np.arange(len(self.images)))  # spares a copy
            vectors = self.embeddings if is_all else self.embeddings[rows]
            labels = self.identities.iloc[rows]
            found.append(
                search(vectors, labels, enrolled, fusion=settings.fusion, threads=self.threads)
            )
            subjects += self.images["subject"].iloc[rows[~enrolled][found[-1].mated]].tolist()
        each = [one.metrics for one in found]
        longest = max(one.identities for one in found)
        cmc = np.mean([m["cmc"] + [1.0] * (longest - len(m["cmc"])) for m in each], axis=0).tolist()
        metrics: dict[str, Any] = {
            name: cmc if name == "cmc" else _mean([m[name] for m in each]) for name in each[0]
        }
        ranks = np.concatenate([one.rank[one.mated] for one in found])
        precisions = np.concatenate([one.average_precision[one.mated] for one in found])
        values = {"rank1": ranks == 1, "rank5": ranks <= 5, "map": precisions}
        estimates = {
            name: replace(mean_estimate(by_probe, subjects), value=metrics[name])
            for name, by_probe in (values.items() if len(set(subjects)) > 1 else ())
        }
        fnir = np.mean([one.fnir_at(FPIRS) for one in found], axis=0)
        measured = np.isfinite(fnir)
        curve = {"cmc": cmc, "fpir": FPIRS[measured].tolist(), "fnir": fnir[measured].tolist()}
        return Scored(metrics, estimates, curve)

    def listed_pairs(self, file: Path) -> pd.DataFrame:
        """A file's pairs with their `score`. Unless it says which are `genuine`, the labels do."""
        pairs, units = read_pairs(file.expanduser(), self.finder), unit_vectors(self.embeddings)
        if self.left_out:
            pairs = pairs[(pairs["first"] < len(units)) & (pairs["second"] < len(units))]
        first, second, labels = pairs["first"], pairs["second"], self.identities.to_numpy()
        parts = np.array_split(np.c_[first, second], len(pairs) // 4096 + 1)
        cosines = [np.vecdot(*units[part.T].astype(np.float64)) for part in parts]
        if "genuine" in pairs:
            self._require_agreement(pairs, file)
        genuine = pairs.get("genuine", labels[first] == labels[second])
        # Single precision, so that copies tie as they do among all pairs.
        return pairs.assign(
            genuine=genuine, score=np.concatenate(cosines).astype(np.float32).astype(float)
        )

    def _require_agreement(self, pairs: pd.DataFrame, file: Path) -> None:
        """A list may call a person's two ears impostors, but may not say otherwise who is who."""
        first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
        subjects = self.images["subject"].factorize()[0]
        is_one_person = subjects[first] == subjects[second]
        # A protocol of auricle's may go by sides that a tool found, and that these labels lack.
        may_be_two_ears = np.full(len(pairs), pairs.attrs["has_checksums"])
        if "side" in self.images:
            sides = self.images["side"].fillna("").factorize()[0]
            may_be_two_ears |= sides[first] != sides[second]
        is_wrong = pairs["genuine"] != is_one_person
        is_wrong &= ~(is_one_person & may_be_two_ears)
        if line := first_where(is_wrong):
            place = is_wrong.argmax()
            one, other = self.images["subject"].iloc[[first[place], second[place]]]
            raise AuricleError(
                f"{file}, line {line}: it calls '{one}' and '{other}' "
                f"{'a genuine' if pairs['genuine'][line] else 'an impostor'} pair, and "
                f"contradicts {self.name} in {is_wrong.sum():,} of its {len(pairs):,} pairs. "
                "Correct one of the two. If the list tells a person's ears apart, give the images "
                "a column `side`."
            )

    def all_pairs(self, settings: PairSet | None = None) -> AllPairs:
        """All pairs, or those that a rule on a column takes."""
        rule = None
        if settings and settings.column:
            values = self.column(settings.column)
            if strays := set(settings.values or []) - set(values):
                raise AuricleError(
                    f"{self.name} has an {unknown(settings.column, min(strays), set(values))}"
                )
            taken = values.isin(settings.values) if settings.values else values != UNKNOWN
            rule = PairRule(np.where(taken, values.factorize()[0], -1), settings.take == "same")
        return AllPairs(self.embeddings, self.images["subject"], self.identities, rule)

    def pairs(self, settings: PairSet | None = None, with_estimates: bool = True) -> Scored:
        """The verification metrics of some pairs, or of all."""
        if not (settings and settings.file):
            pairs = self.all_pairs(settings)
            count = count_pairs(pairs, self.threads)
            estimates = jackknife(pairs, count, self.threads) if with_estimates else {}
            return Scored(metrics_of(count), estimates, _curve(count.roc))
        listed = self.listed_pairs(settings.file)
        scores, genuine = listed["score"].to_numpy(), listed["genuine"].to_numpy()
        if genuine.all() or not genuine.any():
            raise AuricleError(f"{settings.file} needs both genuine and impostor pairs. Add some.")
        count = count_scores(scores[genuine], scores[~genuine])
        folds = fold_accuracy(scores, genuine, listed["fold"]) if "fold" in listed else {}
        subjects = self.images["subject"].to_numpy()[listed[["first", "second"]].to_numpy()]
        estimates = pair_estimates(scores, genuine, subjects) if with_estimates else {}
        return Scored(metrics_of(count) | folds, estimates, _curve(count.roc))

    def fairness(self, column: str, threshold: float, one_in: int) -> dict[str, GroupRates]:
        return group_rates(
            self.embeddings,
            self.images["subject"],
            self.column(column),
            threshold,
            identities=self.identities,
            one_in=one_in,
            threads=self.threads,
        )

    def errors(self, threshold: float, name: str) -> pd.DataFrame:
        """`worst_errors`, with subjects, and with images named by the column `name`."""
        subjects, names = self.images["subject"], self.images[name]
        found = worst_errors(
            self.embeddings, subjects, threshold, identities=self.identities, threads=self.threads
        )
        named = {
            f"{side}{what}": found[f"{side}row"].map(pd.Series(column.to_numpy()))
            for side in ("", "other_")
            for what, column in (("subject", subjects), ("image", names))
        }
        return pd.concat([found["kind"], pd.DataFrame(named), found.iloc[:, 3:]], axis=1)


def _mean(values: list[float | None]) -> float | None:
    return None if None in values else float(np.array(values).mean())


def _curve(roc: Roc) -> dict[str, list[float]]:
    thinned = roc.thinned()
    return {"fmr": thinned.far.tolist(), "fnmr": thinned.frr.tolist()}
