"""auricle deocclude"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from auricle.cli.options import AsJson, Device, Out
from auricle.errors import AuricleError

_OUTCOMES = {
    "restored": "restored",
    "partly_restored": "partly restored",
    "nothing_found": "with no accessory found",
    "covers_ear": "left alone, since the mask covered the ear",
}


def deocclude(
    images: Annotated[Path, typer.Argument(help="An image, a folder of images, or a manifest.")],
    out: Out,
    detector: Annotated[
        Literal["owlvit", "grounding_dino"] | None,
        typer.Option(help="What finds accessories: owlvit by default, or the paper's."),
    ] = None,
    inpainter: Annotated[
        Literal["opencv", "lama"] | None,
        typer.Option(help="What fills them: opencv by default, or the paper's."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The detector's lowest score. A lower one finds more.")
    ] = None,
    detector_weights: Annotated[
        str | None, typer.Option(help="Other weights for the detector: a folder, or hub:<id>.")
    ] = None,
    lama_weights: Annotated[str | None, typer.Option(help="A file with LaMa's weights.")] = None,
    run: Annotated[
        Path | None, typer.Option(help="Use the tools of a finished run, such as results/earvn.")
    ] = None,
    condition: Annotated[
        str | None, typer.Option(help="Which of that run's restoring conditions.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Remove earrings and earphones from images of ears. Needs no config and no earlier run."""
    from auricle.data.layouts.listing import SHEET
    from auricle.recognizer.deocclusion import deocclude_files
    from auricle.recognizer.deocclusion_chains import chain_of_run, pretrained_chain, weights_of
    from auricle.recognizer.preparing import PREPARED

    if run:
        if detector or inpainter or detector_weights or lama_weights or threshold is not None:
            raise AuricleError("--run brings its own tools. Leave the other choices of tools out.")
        chain, folders = chain_of_run(run, condition)
        table = deocclude_files(chain, lambda: folders, images, out, device)
    elif condition:
        raise AuricleError("--condition names one of a run's. Add --run RESULTS.")
    else:
        chain = pretrained_chain(
            detector or "owlvit", inpainter or "opencv", threshold, detector_weights, lama_weights
        )
        table = deocclude_files(chain, lambda: weights_of(chain), images, out, device)
    counts = table["restoration"].fillna("unreadable").value_counts().to_dict()
    if as_json:
        files = {"table": str(out / PREPARED), "sheet": str(out / SHEET)}
        print(json.dumps({"images": len(table), "outcomes": counts, **files}, indent=2))
    else:
        said = (f"{count:,} {_OUTCOMES.get(str(name), name)}" for name, count in counts.items())
        print(f"Images: {'; '.join(said)}.\nSee {out / SHEET} and {out / PREPARED}")
