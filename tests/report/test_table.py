import shutil
import subprocess

import pandas as pd
import pytest

from auricle.report.latex import as_latex
from auricle.report.table import Table, latex_document

AWKWARD = (
    r"[a_b] & 5% $x$ #1 {~^} \input <i> | ± × − d′ β=1 ≥ ≤ ≈ 5° → µ Ω"
    + " Nguyễn Иван 耳 Zoë ǉ \uff04 \x00\x7f \ue000 😀"
)


def test_users_text_stays_text_in_csv_and_markdown(tmp_path):
    Table("t", "Title", [{"Name": "a|b <i>", "Value": "1"}, {"Name": "=x", "More": "2"}], 1).write(
        tmp_path
    )
    assert pd.read_csv(tmp_path / "t.csv")["Name"].tolist() == ["a|b <i>", "'=x"]
    assert r"| a\|b \<i\> | 1 |  |" in (tmp_path / "t.md").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_short_and_long_tables_compile_whatever_they_hold(tmp_path):
    tables = [
        Table(
            f"t{n}", AWKWARD, [{AWKWARD: AWKWARD, "*": "1"}] * n, 1, [AWKWARD], {(1, "*"): "green"}
        )
        for n in (2, 99)
    ]
    for table in tables:
        table.write(tmp_path)
    (tmp_path / "all.tex").write_text(latex_document(tables, "."))
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-2000:]


def test_a_greek_letter_is_a_symbol_outside_a_greek_word():
    assert as_latex("β = 0.5, Δx ≥ 5°") == r"$\beta$ = 0.5, $\Delta$x $\geq$ 5$^\circ$"
    assert as_latex("Νίκος") == "Nikos"


def test_markdown_has_no_formulas_strokes_or_entities(tmp_path):
    Table("t", "Title", [{"Name": "$a$ ~~b~~ &copy; R&D"}], 1).write(tmp_path)
    assert r"| \$a\$ \~\~b\~\~ \&copy; R&D |" in (tmp_path / "t.md").read_text()


def test_latex_keeps_accents_and_transliterates_other_scripts():
    assert (
        as_latex("Zoe\u0308 Straße Nguyễn Иван \uff04") == r"Zo\"{e} Stra{\ss}e Nguy\^{e}n Ivan \$"
    )
