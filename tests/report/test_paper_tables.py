"""The papers' tables, from made-up results in a store of the paper's plan."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from auricle.config import parse_config
from auricle.plan import make_plan
from auricle.plan.jobs import Job
from auricle.report.papers import (
    deocclusion,
    ensembles,
    overlap,
)
from auricle.report.papers.published import published
from auricle.report.scores import scores_frame
from auricle.report.seed_groups import seed_groups_of
from auricle.report.tables.results import identification_table
from auricle.studies.scores import write_scores


@pytest.fixture
def groups_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(settings, metrics):
        plan = make_plan(parse_config(settings))
        for cell in plan.results:
            cell.job.path.mkdir(parents=True, exist_ok=True)
            write_scores(cell.job.path, metrics(cell), {})
        return seed_groups_of(plan, plan.results, scores_frame(plan.results))

    return make


def by_seed(cell):
    return dict.fromkeys(["rank1", "rank5", "cmc_auc", "auc"], 0.5 + cell.seed / 10)


def test_table_2_puts_each_published_figure_beside_its_own_cell(settings_of, groups_with):
    settings = settings_of("paper") | {
        "run": ["ensembles", "ensembles_wput"],
        "skip_datasets": "wput_3348",
    }
    settings["experiments"]["ensembles"]["seeds"] = [0, 1, 2]
    table = ensembles.table2(groups_with(settings, by_seed))
    cells = {
        (r["Dataset"], r["Method"], r["Model"]): (r["R1"], r["R1 published"]) for r in table.rows
    }
    assert len(table.rows) == 45 + 11
    assert cells["AMI", "scratch", "VGG-16"] == ("60.00 ± 10.00", "86.07")
    assert cells["AMIC (automatic crop)", "fine_tuning", "VGG-11-13-16-19"][1] == "93.21"
    assert cells["WPUT", "ensemble", "VGG-13-16"] == ("not run", "76.40")
    assert cells["AMI", "previous work", "Raghavendra et al."][1] == "86.36"
    assert not any("differs" in note for note in table.notes)


def test_a_shortened_recipe_is_noted_and_another_model_has_no_published_figure(
    settings_of, groups_with
):
    table = ensembles.table2(groups_with(settings_of("ami") | {"run": None}, by_seed))
    assert any("epochs 20 (the paper: 500)" in note for note in table.notes)
    assert {row["R1 published"] for row in table.rows if row["Method"] == "probe"} == {""}


def test_the_overlap_papers_claims_recompute_from_its_table():
    aucs = published("overlap_table2")
    pairs = overlap.percentage_variation(aucs)
    assert (len(pairs), (pairs["pv"] > 0).sum(), round(pairs["pv"].max(), 2)) == (48, 44, 10.05)
    means = aucs.groupby("dataset")["auc"].mean().to_dict()
    assert means == pytest.approx(
        {"opib": 0.8931, "awe": 0.9489, "wput": 0.9278, "earvn": 0.7241}, abs=1e-4
    )
    control = overlap.equal_token_control(aucs)[["patch", "stride", "patch_b", "stride_b"]]
    assert control.value_counts().to_dict() == {(28, 14, 16, 16): 16}


def test_fed_the_published_aucs_our_cells_equal_the_published_ones(settings_of, groups_with):
    printed = published("overlap_table2").set_index(["size", "patch", "stride", "dataset"])["auc"]

    def as_published(cell):
        _, size, patch, stride = cell.model.split("_")
        return {"auc": printed[size.upper(), int(patch[1:]), int(stride[1:]), cell.dataset]}

    seed_groups = groups_with(settings_of("paper") | {"run": "overlap"}, as_published)
    table = overlap.table2(seed_groups)
    assert Counter((row["Protocol"], row["Images"]) for row in table.rows) == {
        ("subject", "not aligned"): 24,
        ("ear", "not aligned"): 24,
    }
    assert len(table.notes) == 1
    for row in table.rows:
        assert all(
            row[name][:6] == row[f"{name} published"][:6] for name in overlap.DATASETS.values()
        )
    ours = overlap.overlap_table(seed_groups).rows[0]
    assert (ours["Overlap wins"], ours["PV max"]) == ("44 of 48", "+10.05%")


def test_table_ii_keeps_the_protocols_apart_and_says_what_was_aligned(settings_of, groups_with):
    settings = settings_of("paper") | {"run": "overlap", "only": {"model": "vit_t_p56_s56"}}
    settings["experiments"]["overlap"]["test_conditions"] = ["raw", "aligned"]
    seed_groups = groups_with(
        settings, lambda cell: {"auc": 0.9 if cell.protocol == "ear" else 0.6}
    )
    ours = [row for row in overlap.table2(seed_groups).rows if row["Run"]]
    assert [(row["Protocol"], row["Images"], row["AWE"][:3]) for row in ours] == [
        ("subject", "not aligned", "0.6"),
        ("ear", "not aligned", "0.9"),
        ("subject", "aligned, but not aligned in training", "0.6"),
        ("ear", "aligned, but not aligned in training", "0.9"),
    ]


def test_the_training_classes_are_counted_from_the_side_tools_answers(settings_of, groups_with):
    seed_groups = groups_with(settings_of("paper") | {"run": "overlap"}, by_seed)
    job, ids = seed_groups[0].first.networks[0].job, list("abcde")
    for role, column in (
        ("members", {"subject": list("11122")}),
        ("sides", {"side": list("lrrll")}),
    ):
        job.input(role).mkdir(parents=True)
        pd.DataFrame({"id": ids} | column).to_parquet(job.input(role) / "manifest.parquet")
    (row,) = overlap.classes_table(seed_groups).rows
    assert (row["Classes"], row["Classes published"]) == ("3", "2,404")


def test_table_ii_says_where_the_open_split_differs(settings_of, groups_with):
    note = overlap.table2(groups_with(settings_of("earvn"), by_seed)).notes[1]
    assert "trained on EarVN1.0 train, not UERC2023" in note
    assert "tested on EarVN1.0 test, not the whole dataset" in note


def test_the_published_inpainting_wins_15_of_48_and_gains_0_0175_on_earvn():
    found = deocclusion.gains(deocclusion.published_cells(), "inpainted", "baseline")
    wins = dict(zip(found["dataset"], found["wins"], strict=True))
    assert wins == {"awe": 1, "earvn": 11, "opib": 3, "wput": 0, "all": 15}
    assert found.set_index("dataset").loc["all", "cells"] == 48
    assert round(found.set_index("dataset").loc["earvn", "mean_gain"], 4) == 0.0175


def test_fed_the_published_aucs_table_1_colours_ours_as_it_does_theirs(settings_of, groups_with):
    printed = deocclusion.published_cells().set_index(["model", "input", "dataset"])["auc"]
    inputs = {"aligned": "baseline", "inpainted": "inpainted"}
    seed_groups = groups_with(
        settings_of("paper") | {"run": "deocclusion"},
        lambda cell: {"auc": printed[cell.model, inputs[cell.condition], cell.dataset]},
    )
    table = deocclusion.table1(seed_groups[0].config, seed_groups)
    assert len(table.rows) == 24
    assert not any("differs" in note for note in table.notes)
    assert table.rows[1]["Input"].endswith("inpainted by LaMa")
    assert table.cells[1][4:] == [
        *("0.9098 ± 0.0000 (orange)", "0.9098 ± 0.0018 (orange)"),
        *("0.9140 ± 0.0000", "0.9140 ± 0.0040"),
        *("0.7790 ± 0.0000 (green)", "0.7790 ± 0.0014 (green)"),
    ]
    assert list(table.colours.values()).count("green") == 2 * 15
    effect = deocclusion.gains_table(seed_groups[0].config, seed_groups).rows
    assert [row["Wins"] for row in effect if row["Dataset"] == "all"] == ["15 of 48"] * 2
    assert [row["Mean gain in AUC"] for row in effect if row["Dataset"] == "EarVN1.0"] == [
        "+0.0175"
    ] * 2


def test_only_a_cell_beside_a_published_one_counts_near_duplicates(settings_of, groups_with):
    def rescored(run, **more):
        groups = groups_with(settings_of("paper") | {"run": run} | more, by_seed)
        job = Job("rescore", run)
        for cell in (cell for group in groups for cell in group.results):
            (job.path / cell.job.key).mkdir(parents=True, exist_ok=True)
            write_scores(job.path / cell.job.key, dict.fromkeys(by_seed(cell), 0.25), {})
        plan = make_plan(groups[0].config)
        results = [replace(result, rescoring=job) for result in plan.results]
        return seed_groups_of(plan, results, scores_frame(results))

    groups = rescored("ensembles", only={"seed": [0]})
    row = ensembles.table2(groups).rows[0]
    assert (row["R1"], row["R1 without near-duplicates"]) == ("50.00", "25.00")
    assert identification_table(groups).rows[0]["Rank-1 (%)"] == "25.00"
    unpublished = replace(
        groups[0], results=[replace(groups[0].first, members=groups[0].first.members * 2)]
    )
    assert ensembles.table2([unpublished]).rows[0]["R1"] == "25.00"
    for run in ("overlap", "deocclusion"):
        groups = rescored(run, only={"seed": [0]})
        table = (
            overlap.table2(groups)
            if run == "overlap"
            else deocclusion.table1(groups[0].config, groups)
        )
        place = table.columns.index("EarVN1.0")
        assert table.cells[0][place : place + 2] == ["0.5000", "0.2500"]
        assert table.columns[place + 2] == "EarVN1.0 published"
