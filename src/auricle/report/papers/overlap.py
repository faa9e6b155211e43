"""The overlap paper: its Tables I and II, and its arithmetic on its published AUCs or on ours.

An AUC table has the columns size, patch, stride, dataset and auc.
"""

from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path

import pandas as pd

from auricle.config.conditions import Align
from auricle.config.datasets import Part, split_reference
from auricle.config.model_names import VIT_SIDE, VitName, model_title, parse_vit
from auricle.data.image_set import rows_of
from auricle.plan import Plan
from auricle.plan.typed_jobs import PartJob
from auricle.report.names import set_title, training_title
from auricle.report.papers.published import (
    OVERLAP_RECIPE,
    TRAINING_CLASSES,
    departures,
    our_cells,
    overlap_recipe,
    published,
)
from auricle.report.seed_groups import SeedGroup, grouped, with_figures
from auricle.report.table import NOT_RUN, Table
from auricle.studies.identities import identities, read_members

DATASETS = {"opib": "OPIB", "awe": "AWE", "wput": "WPUT", "earvn": "EarVN1.0"}
AUC_COLUMNS = ["size", "patch", "stride", "dataset", "auc"]

_UERC_WITHOUT_AWE = Part(between=(101, 1310))
_MOST_GROUPS_LISTED = 4


def table1(plan: Plan) -> Table:
    """The paper's Table I: the size and make-up of each dataset that was used."""
    rows = []
    for job in plan.of_type(PartJob, "members"):
        manifest = pd.read_parquet(job.path / "manifest.parquet")
        counts = manifest["subject"].value_counts()
        release = plan.config.datasets[job.dataset].published
        people = manifest.drop_duplicates("subject")
        rows.append(
            {
                "Dataset": set_title(plan.config, job.reference),
                "Gender": _shares(people, "gender"),
                "Ethnicity": _shares(people, "ethnicity"),
                "Known sides": _shares(manifest, "side"),
                "Images": f"{len(manifest):,}",
                "Subjects": f"{len(counts):,}",
                "Images a subject": f"{counts.min()} to {counts.max()}",
                "Median size": "{:.0f}×{:.0f}".format(
                    *manifest[["native_width", "native_height"]].median()
                ),
                "Published images": f"{release.images:,}" if release else "",
                "Published subjects": f"{release.subjects:,}" if release else "",
            }
        )
    notes = ["From the manifests, after cleaning. Published counts are of the whole dataset."]
    return Table("overlap_table1", "Datasets (Arun et al. 2025, Table I)", rows, 4, notes)


def table2(seed_groups: list[SeedGroup]) -> Table:
    """The paper's Table II: each ViT's AUC on each test set, ours beside the published one."""
    printed = {
        (f"vit_{row['size'].lower()}_p{row['patch']}_s{row['stride']}", row["dataset"]): row
        for row in rows_of(published("overlap_table2"))
    }

    def figure(model: str, dataset: str | None) -> str:
        row = printed.get((model, dataset or ""))
        return f"{row['auc']:.4f} ± {row['spread']:.4f}" if row else ""

    rows: list[tuple[str, dict[str, str]]] = []
    notes = [
        "AUC, as mean ± standard deviation over seeds. A person's left ear against their right is "
        "a genuine pair under the protocol subject, and an impostor pair under ear. The paper says "
        "neither which protocol it used nor whether it aligned its images. Its authors' scripts "
        "score unaligned images by ear, and aligned ones by either."
    ]
    for run in vit_runs(seed_groups):
        setting = {"Protocol": run[0].first.protocol, "Images": _alignment(run[0])}
        for alike in grouped(run, "model"):
            model = alike[0].first.model
            row = {"Model": alike[0].model_title, "Run": run_title(run)} | setting
            for each in alike:
                column = dataset_column(each, taken=row)
                is_published = (
                    column in DATASETS.values() and (model, paper_dataset(each)) in printed
                )
                row |= our_cells(column, each, is_published, "auc")
            rows.append((model, row))
        if differences := "; ".join(_overlap_departures(run)):
            notes.append(f"{run_title(run)} differs from the paper: {differences}.")
    ran = {model for model, _ in rows}
    models = dict.fromkeys(model for model, _ in printed)
    rows += [
        (model, {"Model": model_title(model), "Run": "", "Protocol": "", "Images": ""})
        for model in models
        if model not in ran
    ]
    for model, row in rows:
        for dataset, title in DATASETS.items():
            row[title] = row.pop(title, NOT_RUN)
            if (clean := f"{title} without near-duplicates") in row:
                row[clean] = row.pop(clean)
            row[f"{title} published"] = figure(model, dataset)
    title = "Verification by ViTs (Arun et al. 2025, Table II)"
    return Table("overlap_table2", title, [row for _, row in rows], 4, [*dict.fromkeys(notes)])


def classes_table(seed_groups: list[SeedGroup]) -> Table:
    """How many classes the ViTs were trained on. Under `classes: ear` the side tool decides it."""

    @cache
    def count(members: Path, sides: Path | None, classes: str) -> int:
        return identities(read_members(members, sides), classes).nunique()

    rows = []
    for each in (each for run in vit_runs(seed_groups) for each in run if each.first.networks):
        job = each.first.networks[0].job.trainings[0]
        if (recipe := job.settings["recipe"]).strategy == "frozen":
            continue
        classes = count(job.input("members"), job.optional_input("sides"), recipe.classes)
        row = {
            "Experiment": each.first.experiment,
            "Trained on": _training_title(each),
            "A class is": {"ear": "one ear of a person", "subject": "a person"}[recipe.classes],
            "Classes": f"{classes:,}",
            "Classes published": f"{TRAINING_CLASSES:,}",
        }
        rows += [row] * (row not in rows)
    notes = ["The published count is of UERC2023's 1,210 people who are not in AWE."]
    return Table("overlap_classes", "Training classes (Arun et al. 2025)", rows, 3, notes)


def overlap_table(seed_groups: list[SeedGroup]) -> Table:
    """How often and by how much overlapping patches win, for us and as published."""
    sources = aucs_by_run(seed_groups)
    rows = []
    for source, aucs in (sources | {"published": published("overlap_table2")}).items():
        for against, pairs in (
            ("the same patch", percentage_variation(aucs)),
            ("as many tokens", equal_token_control(aucs)),
        ):
            row = {"Run": source, "Against no overlap with": against, "Overlap wins": NOT_RUN}
            if len(pairs):
                row["Overlap wins"] = f"{(pairs['pv'] > 0).sum()} of {len(pairs)}"
                for name, value in pairs["pv"].agg(["min", "mean", "max"]).items():
                    row[f"PV {name}"] = f"{value:+.2f}%"
            rows.append(row)
    notes = [
        "PV is the relative change of the AUC. Overlap also adds tokens and parameters, so the "
        f"fair control has as many tokens at {VIT_SIDE}×{VIT_SIDE}: p28 s14 against p16 s16.",
        "Our runs are scored by subject, unless they say by ear.",
    ]
    return Table("overlap_effect", "Does overlap help?", rows, 2, notes)


def dataset_column(seed_group: SeedGroup, taken: Container[str]) -> str:
    """The paper's column for this test set, or else one of its own."""
    papers = DATASETS.get(paper_dataset(seed_group) or "")
    return (
        papers
        if papers and papers not in taken
        else set_title(seed_group.config, seed_group.first.dataset)
    )


def setting_departures(seed_group: SeedGroup) -> list[str]:
    """How a ViT's data and recipe differ from the de-occlusion paper's."""
    recipe = departures(seed_group.uses[0], OVERLAP_RECIPE, (VIT_SIDE, VIT_SIDE))
    return data_departures(seed_group) + recipe


def _overlap_departures(run: list[SeedGroup]) -> Iterable[str]:
    found = []
    for each in run:
        vit = parse_vit(each.first.model)
        assert vit is not None
        theirs = overlap_recipe(vit.size)
        found += data_departures(each) + departures(each.uses[0], theirs, (VIT_SIDE, VIT_SIDE))
    for condition in (run[0].first.train_condition, run[0].first.condition):
        if not all(isinstance(step, Align) for step in run[0].config.steps(condition)):
            found.append(f"its images are {condition}")
    return dict.fromkeys(found)


def _alignment(seed_group: SeedGroup) -> str:
    trained, tested = (
        "aligned"
        if any(isinstance(s, Align) for s in seed_group.config.steps(name))
        else "not aligned"
        for name in (seed_group.first.train_condition, seed_group.first.condition)
    )
    return tested if tested == trained else f"{tested}, but {trained} in training"


def _training_title(seed_group: SeedGroup) -> str:
    return training_title(
        seed_group.config, seed_group.first.experiment, seed_group.first.train_dataset
    )


def data_departures(seed_group: SeedGroup) -> list[str]:
    """How a result's training and test data differ from the paper's, in a few words each."""
    config, result, notes = seed_group.config, seed_group.first, []
    dataset, part = split_reference(seed_group.trained_on[0])
    trained = config.datasets.get(dataset)  # given embeddings have none
    is_uerc = trained and trained.release_id == "uerc" and len(seed_group.trained_on) == 1
    if trained and not (is_uerc and trained.selection(part).only == _UERC_WITHOUT_AWE):
        notes.append(f"trained on {_training_title(seed_group)}, not UERC2023")
    if split_reference(result.dataset)[1] and paper_dataset(seed_group):
        notes.append(f"tested on {set_title(config, result.dataset)}, not the whole dataset")
    return notes


def _shares(manifest: pd.DataFrame, column: str) -> str:
    if column not in manifest:
        return "not given"
    shares = manifest[column].value_counts(normalize=True).head(_MOST_GROUPS_LISTED)
    return ", ".join(f"{share:.0%} {group}" for group, share in shares.items())


def percentage_variation(aucs: pd.DataFrame) -> pd.DataFrame:
    """Equation 2: the AUC at half the stride against that without overlap, as the column `pv`."""
    pairs = aucs[aucs["stride"] * 2 == aucs["patch"]].merge(
        aucs[aucs["stride"] == aucs["patch"]], on=["size", "patch", "dataset"], suffixes=("", "_b")
    )
    return pairs.assign(pv=(pairs["auc"] / pairs["auc_b"] - 1) * 100)


def equal_token_control(aucs: pd.DataFrame) -> pd.DataFrame:
    """As `percentage_variation`, but against the model without overlap that has as many tokens."""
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
    runs = [run for run in vit_runs(with_figures(seed_groups)) if len(grouped(run, "model")) > 1]
    by_ear = {"subject": "", "ear": ", by ear"}
    return {run_title(run) + by_ear[run[0].first.protocol]: our_aucs(run) for run in runs}


def run_title(run: list[SeedGroup]) -> str:
    """The title of a run of ViTs: its experiment, recipe and conditions."""
    first = run[0].first
    tested = f", tested {first.condition}" if first.condition != first.train_condition else ""
    return f"{first.experiment}: {first.recipe_title}, {first.train_condition}{tested}"


def our_aucs(run: list[SeedGroup]) -> pd.DataFrame:
    """A run's mean AUCs, in the columns of the published table."""
    rows = []
    for each in run:
        vit = parse_vit(each.first.model)
        assert vit is not None
        rows.append((vit.size.upper(), vit.patch, vit.stride, each.title, each.mean("auc")))
    return pd.DataFrame(rows, columns=AUC_COLUMNS)


def paper_dataset(seed_group: SeedGroup) -> str | None:
    """Which of the paper's test sets a result was measured on, if any."""
    release = seed_group.config.datasets[split_reference(seed_group.first.dataset)[0]].release_id
    return release if release in DATASETS else None
