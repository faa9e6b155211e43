"""auricle export"""

import json
from pathlib import Path
from typing import Annotated, Any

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
    onnx: Annotated[
        bool, typer.Option("--onnx", help="Also write model.onnx, which needs no PyTorch.")
    ] = False,
    max_side: Annotated[
        int | None, typer.Option(help="Which test set's size to take, if they differ.")
    ] = None,
    allow_diverged: Annotated[
        bool, typer.Option("--allow-diverged", help="Export it even if its training failed.")
    ] = False,
) -> None:
    """List a run's models, or write one as a folder for embed, verify, enrol and identify."""
    from auricle.recognizer.export import export_detector, export_model
    from auricle.recognizer.finished_run import FinishedRun

    run = FinishedRun(results)
    if model is None and (onnx or allow_diverged or max_side is not None):
        raise AuricleError(
            "--onnx, --max-side and --allow-diverged are for one model. Give MODEL and -o FOLDER."
        )
    if model is None and out is None:
        listed = [
            {"name": name, "calibrated": bool(entry["calibration"])}
            | ({"diverged": True} if entry.get("diverged") else {})
            for name, entry in run.models.items()
        ]
        if as_json:
            print(json.dumps({"models": listed, "detectors": run.detectors}, indent=2))
            return
        lines = [f"{each['name']}{_mark(each)}" for each in listed]
        lines += [f"{name}  (ear detector)" for name in run.detectors]
        print("\n".join(lines) or "This run fitted no model.")
        return
    if model is None or out is None:
        raise AuricleError("Give both MODEL and -o FOLDER, or neither to list the models.")
    if model in run.detectors:
        if max_side is not None:
            raise AuricleError("An ear detector takes photos of any size. Leave --max-side out.")
        export_detector(results, model, out)
        name, is_calibrated, onnx = model, False, True
    else:
        card = export_model(results, model, out, onnx, max_side, allow_diverged)
        name, is_calibrated = card.name, bool(card.thresholds)
    summary = {"name": name, "folder": str(out), "calibrated": is_calibrated}
    if as_json:
        print(json.dumps(summary | ({"onnx": str(out / "model.onnx")} if onnx else {}), indent=2))
    else:
        print(f"Wrote {name} to {out}" + ", with model.onnx" * onnx)


def _mark(model: dict[str, Any]) -> str:
    if "diverged" in model:
        return "  (failed: its training diverged)"
    return "" if model["calibrated"] else "  (uncalibrated)"
