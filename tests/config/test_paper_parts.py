"""An experiment's `published` rows and `figures`."""

import pytest

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.report.references import bibliography

CITATION = {"key": "roe", "authors": "Roe, R.", "title": "Ears", "year": 2020}
QUOTE = {"model": "Theirs", "metrics": {"auc": 0.9}, "protocol": "Other.", "citation": CITATION}


def config(**more):
    parts = {"test": {"mod": [2, 0]}, "train": "rest"}
    pairs = {"study": "verification", "train": "ears:train", "test": "ears:test"}
    pairs |= {"protocols": "subject", "grid": {"model": "hog", "recipe": "frozen"}}
    return parse_config(
        {
            "version": 1,
            "name": "paper",
            "datasets": {"ears": {"layout": "synthetic", "parts": parts}},
            "recipes": {"frozen": {"strategy": "frozen"}},
            "experiments": {"pairs": pairs | more},
        }
    )


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"published": QUOTE | {"metrics": {"auc": 93.4}}}, "write 0.934"),
        ({"published": QUOTE | {"metrics": {"rank1": 0.9}}}, "no column for `rank1`"),
        ({"published": QUOTE | {"dataset": "other"}}, "needs a `dataset`"),
        ({"published": [QUOTE, QUOTE | {"citation": CITATION | {"year": 1}}]}, "two papers"),
        ({"published": QUOTE | {"citation": CITATION | {"key": "a}\\b"}}}, "key"),
        ({"figures": {"a": {"curve": "cmc"}}}, "has no `cmc` curve"),
        ({"figures": {"a": {"curve": "det", "models": "hig"}}}, "hog"),
        ({"figures": {"a": {"curve": "det", "dataset": "ears:train"}}}, "unknown dataset"),
        ({"figures": {"a": {"curve": "det", "protocol": "ear"}}}, "add it to `protocols`"),
    ],
)
def test_what_has_no_place_in_the_table_or_plot_is_refused(settings, remedy):
    with pytest.raises(AuricleError, match=remedy):
        config(**settings)


def test_quotes_and_plots_change_no_job():
    more = {"published": QUOTE, "figures": {"a": {"curve": "roc"}}}
    assert make_plan(config(**more)).jobs.keys() == make_plan(config()).jobs.keys()


def test_a_citation_stays_text():
    citation = CITATION | {"title": r"50% \input{x} & }more"}
    entry = bibliography(make_plan(config(published=QUOTE | {"citation": citation})))
    assert r"{{50\% \textbackslash{}input(x) \& )more}}" in entry
