"""report.html: a run's findings, tables and figures on one page, which shows no real person."""

import base64
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib
import yaml
from PIL import Image

from auricle.config import Config
from auricle.config.datasets import split_reference
from auricle.files import read_json
from auricle.permissions import readers_of, restrict
from auricle.plan import Plan, sources
from auricle.report.collect import collect
from auricle.report.figures.figure import DPI, STYLE, Chart
from auricle.report.names import unused_name
from auricle.report.output_folder import names_taken, results_folder
from auricle.report.redaction import Redaction
from auricle.report.references import bibliography
from auricle.report.sections import page_sections
from auricle.report.table import NOT_RUN, Table
from auricle.report.tables.lineage import weights_title

_PIXELS_AN_INCH = 125  # at which a figure is shown
_WIDEST_PHOTOS = 1250  # pixels


class _Shown(NamedTuple):
    name: str
    address: str
    width: int
    height: int
    is_linked: bool  # and not inside the page


def write_page(plan: Plan) -> None:
    """Write the results folder's figures/ and report.html from the store."""
    findings, results, redaction = collect(plan), results_folder(plan), Redaction(plan.config)
    provenance = read_json(plan.folder / "run.json")["provenance"]
    summary = read_json(plan.folder / "summary.json")
    jobs = [each for job in provenance["jobs"].values() for each in [job, *job.get("shards", [])]]
    summary["warnings"] = list(map(redaction.text, summary["warnings"]))
    given, taken = (
        redaction.config(only_given=True),
        names_taken(results, "figures", ".png", ".pdf", ".csv"),
    )
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests["table"] = lambda item: isinstance(item, Table)
    with results.replacing("figures") as folder, matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        experiments, others = page_sections(findings)
        page = templates.get_template("page.html").render(
            config=plan.config,
            summary=summary,
            headlines=Table("", "", summary["headlines"], 4, summary["notes"]),
            experiments=experiments,
            sections=[each for each in experiments if each.items or each.more] + others,
            written=partial(_written, plan.config, folder, taken),
            bibliography=bibliography(plan),
            provenance=provenance,
            weights=list(map(weights_title, provenance["weights"])),
            hardware=sorted({job["hardware"] for job in jobs}),
            versions=sorted({" ".join(item) for job in jobs for item in job["versions"].items()}),
            settings=yaml.safe_dump(given, sort_keys=False, default_flow_style=None),
            not_run=NOT_RUN,
        )
    with results.writing("report.html") as path:
        path.touch()
        if plan.config.embed_pictures:
            restrict(path, readers_of((job.path for job in plan.stage("clean")), path))
        path.write_text(page, encoding="utf-8")


def _written(config: Config, folder: Path, taken: list[str], chart: Chart) -> _Shown:
    """Write a chart's files. The page gets a small copy, or a link if it shows real people."""
    chart = replace(chart, name=unused_name(chart.name, taken))
    taken.append(chart.name)
    has_photos, shows_people = any(plot.images for plot in chart.figure.axes), False
    with Image.open(png := chart.write(folder)) as opened:
        image, copy = opened.convert("RGB"), BytesIO()
    chart.figure.clear()  # or a long report would hold all its figures in memory
    width, height = (round(side * _PIXELS_AN_INCH / DPI) for side in image.size)
    if has_photos:
        dataset = split_reference(chart.dataset)[0]
        shows_people = config.datasets[dataset].layout != "synthetic"
        for file in (png, png.with_suffix(".pdf")):
            restrict(file, readers_of([sources.raw(config, dataset).path], file))
    if shows_people and not config.embed_pictures:
        return _Shown(chart.name, f"figures/{png.name}", width, height, is_linked=True)
    if has_photos:
        image.thumbnail((_WIDEST_PHOTOS, image.height))
        image.save(copy, "WEBP", quality=72, method=2)
    else:
        image.quantize(64, Image.Quantize.FASTOCTREE).save(copy, "WEBP", lossless=True, method=2)
    address = "data:image/webp;base64," + base64.b64encode(copy.getvalue()).decode()
    return _Shown(chart.name, address, width, height, is_linked=False)
