"""The results folder, which a run shares with the user's own files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from auricle.files import read_json
from auricle.plan import Plan
from auricle.report.names import file_name
from auricle.store.run_configs import STARTED
from auricle.written import OutputFolder

_LONG_TABLES = (
    "metrics",
    "breakdowns",
    "comparisons",
    "costs",
    "curves",
    "fairness",
    "errors",
    "occlusion",
)
# What each of the rules `tables` and `report` writes, besides its subfolders.
FILES = {
    "tables": {
        **{name: f"{name}.csv" for name in _LONG_TABLES},
        "summary": "summary.json",
        "references": "references.bib",
        "run": "run.json",
        "latex": "tables.tex",
    },
    "report": {"page": "report.html"},
}
# They name subjects or their files, for the data's owner to look up.
OWNERS_FILES = (
    "errors.csv",
    "summary.json",
    *(f"tables/{name}.csv" for name in ("dropped", "errors", "passed_through")),
)
SUBFOLDERS = {"tables": ["tables", "protocols", "scores"], "report": ["figures"]}
TABLE_FORMS = (".csv", ".md", ".tex")


def results_folder(plan: Plan) -> OutputFolder:
    """Open a run's folder, and take it over if an earlier release wrote it."""
    folder = OutputFolder(plan.folder)
    if not folder.has_list and any(
        map(_names_a_config, [plan.folder / STARTED, plan.folder / "run.json"])
    ):
        earlier = (file.relative_to(plan.folder).as_posix() for file in _earlier(plan.folder))
        folder.take_over([*FILES["tables"].values(), *FILES["report"].values(), STARTED, *earlier])
    return folder


def require_room(plan: Plan, rules: Iterable[str]) -> None:
    """Refuse a run if these rules would overwrite a file that is the user's."""
    folder, names = results_folder(plan), [STARTED]
    for rule in rules:
        names += FILES[rule].values()
        names += [name for subfolder in SUBFOLDERS[rule] for name in folder.listed_in(subfolder)]
        if rule == "tables":  # a paper finds these by their names, so they can't take others
            tables = [file_name("results", result.experiment) for result in plan.results]
            names += [f"tables/{table}{form}" for table in tables for form in TABLE_FORMS]
    folder.require_free(names)


def lacks_files(plan: Plan, rule: str) -> bool:
    """Whether a file that this rule has written is gone."""
    folder = OutputFolder(plan.folder)
    listed = [name for subfolder in SUBFOLDERS[rule] for name in folder.listed_in(subfolder)]
    return not all((plan.folder / name).exists() for name in [*FILES[rule].values(), *listed])


def names_taken(folder: OutputFolder, subfolder: str, *endings: str) -> list[str]:
    """The names of the user's files there that end so, without that. Ours then get a number."""
    names = [file.name for file in folder.unlisted_in(subfolder)]
    return [name.removesuffix(end) for name in names for end in endings if name.endswith(end)]


def _names_a_config(file: Path) -> bool:
    with suppress(OSError, ValueError, TypeError):
        return not {"config", "stored_config"}.isdisjoint(read_json(file))
    return False


def _earlier(results: Path) -> Iterator[Path]:
    """The files of subfolders that look as an earlier release wrote them."""
    for table in results.glob("tables/*.tex"):
        forms = [table.with_suffix(form) for form in TABLE_FORMS]
        if all(map(Path.is_file, forms)):
            yield from forms
    for pdf in results.glob("figures/*.pdf"):
        # matplotlib dates a PDF unless it is told not to, as we do.
        content = pdf.read_bytes() if pdf.with_suffix(".png").is_file() else b""
        if b"Matplotlib" in content and b"/CreationDate" not in content:
            yield from (pdf, pdf.with_suffix(".png"))
    for listing in results.glob("*/.written.json"):
        with suppress(ValueError, TypeError):
            yield from (listing.with_name(Path(name).name) for name in read_json(listing))
