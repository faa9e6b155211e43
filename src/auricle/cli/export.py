"""auricle export"""

import json
from pathlib import Path
from typing import Annotated

import typer

from auricle.cli.options import AsJson, Results
from auricle.errors import AuricleError


def export(
    results: Results,
    model: Annotated[
        str | None,
        typer.Argument(help="A name from the list, or those of its parts that tell it apart."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A new folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a run's models, or write one as a folder for embed, verify and identify."""
    from auricle.recognizer.export import export_model
    from auricle.recognizer.finished_run import FinishedRun

    if model is None and out is None:
        calibrated = {n: bool(e["calibration"]) for n, e in FinishedRun(results).models.items()}
        if as_json:
            listed = [{"name": name, "calibrated": each} for name, each in calibrated.items()]
            print(json.dumps({"models": listed}, indent=2))
            return
        lines = [name + ("" if each else "  (uncalibrated)") for name, each in calibrated.items()]
        print("\n".join(lines) or "This run fitted no model.")
        return
    if model is None or out is None:
        raise AuricleError("Give both MODEL and -o FOLDER, or neither to list the models.")
    card = export_model(results, model, out)
    summary = {"name": card.name, "folder": str(out), "calibrated": bool(card.thresholds)}
    print(json.dumps(summary, indent=2) if as_json else f"Wrote {card.name} to {out}")
