import pytest

from auricle.evidence.comparing import compare_sources
from auricle.evidence.comparison_table import as_table
from auricle.evidence.settings import differences, settings_behind
from auricle.evidence.sources import open_systems
from auricle.evidence.systems import System


def settings_of(**recipe):
    notes = {"settings": {"model": "timm:resnet18", "recipe": recipe}, "parents": {}}
    return settings_behind({"learn/a-1": notes}, "learn/a-1")


def test_a_setting_without_effect_is_no_difference():
    frozen = settings_of(strategy="frozen", learning_rate=0.5)
    assert differences(frozen, settings_of(strategy="fine_tuning", epochs=2)) == {
        "strategy": ["frozen", "fine_tuning"],
        "epochs": ["not set", "2"],
    }
    assert differences(settings_of(), settings_of(epochs=2)) == {"epochs": ["500", "2"]}


def test_a_start_from_an_export_is_fine_tuning_with_the_exports_input():
    first = settings_of(strategy="fine_tuning", fit="stretch")
    found = differences(first, settings_of(start_from="path-1"))
    assert found["fit"] == ["stretch", "the export's"] and "strategy" not in found


def test_what_two_runs_share_neither_hides_nor_weakens_their_difference(work, monkeypatch):
    def system(experiment, recipe, gap):
        lines = (
            f"p{a} p{b} p{b}_{n} {(a * 7 + b * 3 + n * 5) % 11 + gap * (a == b)}"
            for a in range(8)
            for b in range(8)
            for n in range(3)
        )
        (file := work / f"{recipe}.txt").write_text("\n".join(lines))
        labels = {"experiment": experiment, "model": "net", "recipe": recipe}
        return System(labels, {}, open_systems(file)[0].read)

    shared = system("control", "frozen", 1)
    runs = {"a": [shared, system("own", "old", 2)], "b": [shared, system("own", "new", 4)]}
    monkeypatch.setattr("auricle.evidence.comparing.open_systems", runs.get)
    found = compare_sources("a", "b", None, None)
    (row,) = (r for r in found["comparisons"] if r["metric"] == "auc" and "old" in r["first"])
    assert row["difference"] < 0 and row["p_corrected"] == pytest.approx(row["p_value"])
    assert {line["Model"] for line in as_table(found).rows} == {"net/old against net/new"}
    assert "Results that are the same in A and B, and not shown: 1." in as_table(found).notes
