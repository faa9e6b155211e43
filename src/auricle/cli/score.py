"""auricle score"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from auricle.cli.options import AsJson, MergeSpellings, SideInSubject
from auricle.errors import AuricleError


def _option(panel: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **more)


def score(
    embeddings: Annotated[
        Path | None,
        typer.Argument(
            help="A .npy file with a row for each image, or a package of `auricle share`."
        ),
    ] = None,
    labels: Annotated[
        Path | None, typer.Argument(help="A CSV file with their `subject` column.")
    ] = None,
    as_json: AsJson = False,
    side_in_subject: SideInSubject = None,
    merge_spellings: MergeSpellings = False,
    as_embeddings: Annotated[
        bool, typer.Option("--as-embeddings", help="Take them even if they look like scores.")
    ] = False,
    intervals: Annotated[
        bool, typer.Option("--intervals", help="Add 95% intervals over subjects.")
    ] = False,
    search: Annotated[
        bool, _option("Search", "Search by the column `role`: gallery or probe.", "--search")
    ] = False,
    draws: Annotated[int | None, _option("Search", "Search in so many random galleries.")] = None,
    gallery_images: Annotated[int | None, _option("Search", "Each person's, in a draw.")] = None,
    fusion: Annotated[
        Literal["best", "mean"] | None, _option("Search", "How a person's gallery images count.")
    ] = None,
    pairs: Annotated[Path | None, _option("Pairs", "Score only the pairs in this file.")] = None,
    different: Annotated[
        str | None, _option("Pairs", "Only pairs that differ in COLUMN, or COLUMN=a,b.")
    ] = None,
    same: Annotated[
        str | None, _option("Pairs", "Only pairs that agree in COLUMN, or COLUMN=a.")
    ] = None,
    folds: Annotated[
        int | None, _option("Pairs", "Average over so many folds of subjects.", min=2)
    ] = None,
    fairness: Annotated[
        str | None, _option("Analysis", "Each group's rates, by this column.")
    ] = None,
    errors: Annotated[Path | None, _option("Analysis", "Write the worst errors as CSV.")] = None,
    write_scores: Annotated[
        Path | None, _option("Analysis", "Write bob's .csv, or paths and scores as .tsv.")
    ] = None,
    genuine: Annotated[Path | None, _option("Score files", "PyEER's genuine scores.")] = None,
    impostor: Annotated[Path | None, _option("Score files", "PyEER's impostor scores.")] = None,
    scores: Annotated[Path | None, _option("Score files", "Any of bob's score files.")] = None,
    distances: Annotated[
        bool, _option("Score files", "A lower score means more alike.", "--distances")
    ] = False,
    threshold: Annotated[
        float | None, _option("Score files", "Also give the error rates at this score.")
    ] = None,
) -> None:
    """Exact metrics of anyone's embeddings or scores. See docs/scoring.md."""
    from auricle.cli import scoring

    searching = {"--draws": draws, "--gallery-images": gallery_images, "--fusion": fusion}
    is_search = search or any(value is not None for value in searching.values())
    protocols: dict[str, Any] = {"--search": is_search, "--pairs": pairs, "--folds": folds}
    protocols |= {"--different": different, "--same": same}
    analyses = {"--fairness": fairness, "--errors": errors}
    of_embeddings = {"EMBEDDINGS": embeddings, "--intervals": intervals, **protocols, **analyses}
    of_embeddings |= {"--write-scores": write_scores, "--as-embeddings": as_embeddings}
    of_embeddings |= {"--side-in-subject": side_in_subject is not None}
    of_embeddings |= {"--merge-spellings": merge_spellings}
    if embeddings and embeddings.suffix.lower() == ".zip":
        others = {
            key: value
            for key, value in of_embeddings.items()
            if key not in ("EMBEDDINGS", "--intervals")
        }
        others |= {"LABELS": labels, "a score file": genuine or impostor or scores}
        _at_most_one(
            {
                "a package": True,
                **others,
                "--distances": distances,
                "--threshold": threshold is not None,
            }
        )
        found = scoring.of_package(embeddings, intervals)
        blocks = ("\n".join([name, *_lines(metrics)]) for name, metrics in found.items())
        listed = [{"name": name, **metrics} for name, metrics in found.items()]
        print(json.dumps({"results": listed}, indent=2) if as_json else "\n\n".join(blocks))
        return
    if genuine or impostor or scores:
        _at_most_one({"a score file": True, **of_embeddings})
        if bool(genuine) != bool(impostor) or (genuine and scores):
            raise AuricleError("Give --genuine and --impostor together, or --scores alone.")
        metrics = scoring.of_files(genuine, impostor, scores, distances, threshold)
    elif not (embeddings and labels):
        raise AuricleError(
            "Give EMBEDDINGS and LABELS, --genuine and --impostor, --scores, or the zip file of "
            "`auricle share`."
        )
    else:
        _at_most_one(protocols | {"--fairness or --errors": fairness or errors})
        _at_most_one(
            {"EMBEDDINGS": True, "--distances": distances, "--threshold": threshold is not None}
        )
        _at_most_one({"--search or --folds": is_search or folds, "--write-scores": write_scores})
        scoring.require_room(write_scores, errors, [embeddings, labels, pairs])
        tested = scoring.read_test_set(
            embeddings, labels, as_embeddings, side_in_subject, merge_spellings
        )
        pair_set = scoring.pair_set(pairs, different, same)
        with scoring.naming(embeddings, labels):
            if is_search:
                scored = tested.search(scoring.search_settings(draws, gallery_images, fusion))
            elif folds:
                scored = scoring.over_folds(tested, folds)
            else:
                scored = tested.pairs(pair_set, with_estimates=intervals)
            metrics = scored.metrics | (scoring.intervals_of(scored) if intervals else {})
            metrics |= scoring.analysed(tested, fairness, errors)
            if write_scores:
                scoring.write_scores(tested, pair_set, write_scores)
    print(json.dumps(metrics, indent=2) if as_json else "\n".join(_lines(metrics)))


def _at_most_one(options: dict[str, Any]) -> None:
    if len(given := [name for name, value in options.items() if value]) > 1:
        raise AuricleError(f"{given[0]} and {given[1]} don't go together. Run each by itself.")


def _lines(metrics: dict[str, Any]) -> list[str]:
    intervals, width = metrics.get("intervals", {}), max(16, *map(len, metrics))
    lines = [
        f"{name:{width}} {_text(value, intervals.get(name))}{_as_in_tables(name, value)}"
        for name, value in metrics.items()
        if name not in ("intervals", "groups")
    ]
    for group, rates in metrics.get("groups", {}).items():
        shown = (
            f"{r.upper()} {_text(rates[r], rates['intervals'].get(r))}" for r in ("fmr", "fnmr")
        )
        lines.append(f"{group:{width}} {rates['subjects']:,} subjects, {', '.join(shown)}")
    return lines


def _as_in_tables(name: str, value: Any) -> str:
    """A line has the key and the fraction of metrics.csv, and then what tables make of them."""
    from auricle.config.metrics import metric_named

    form = metric_named(name)
    return f"   {form.heading} {form.text(value)}" if form.in_percent and value is not None else ""


def _text(value: Any, interval: list[float] | None = None) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value[:10])) + " …" * (len(value) > 10)
    if value is None:
        return "not measurable"
    shown = format(value, "," if isinstance(value, int) else ".4f")
    return shown + (f" ({interval[0]:.4f} to {interval[1]:.4f})" if interval else "")
