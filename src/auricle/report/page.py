"""report.html: a run's findings, tables and figures on one page that needs no other file."""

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

from auricle.files import atomic, read_json
from auricle.plan import Plan
from auricle.report.figures.figure import DPI, STYLE, Chart
from auricle.report.names import unused_name
from auricle.report.outcomes import with_outcomes
from auricle.report.references import bibliography
from auricle.report.sections import page_sections
from auricle.report.tables.lineage import weights_title
from auricle.report.tables.table import NOT_RUN, Table

_PIXELS_AN_INCH = 125  # at which a figure is shown
_WIDEST_PHOTOS = 1250  # pixels


class _Shown(NamedTuple):
    name: str
    address: str
    width: int
    height: int


def write_page(plan: Plan) -> None:
    """Write the results folder's figures/ and report.html from the store."""
    plan = with_outcomes(plan)
    provenance = read_json(plan.results / "run.json")["provenance"]
    summary = read_json(plan.results / "summary.json")
    jobs = [each for job in provenance["jobs"].values() for each in [job, *job.get("shards", [])]]
    given = plan.config.model_dump(mode="json", by_alias=True, exclude_unset=True)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests["table"] = lambda item: isinstance(item, Table)
    with atomic(plan.results / "figures") as folder, matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        folder.mkdir()
        experiments, others = page_sections(plan)
        page = templates.get_template("page.html").render(
            config=plan.config,
            summary=summary,
            headlines=Table("", "", summary["headlines"], 4, summary["notes"]),
            experiments=experiments,
            sections=[each for each in experiments if each.items or each.more] + others,
            written=partial(_written, folder),
            bibliography=bibliography(plan),
            provenance=provenance,
            weights=list(map(weights_title, provenance["weights"])),
            hardware=sorted({job["hardware"] for job in jobs}),
            versions=sorted({" ".join(item) for job in jobs for item in job["versions"].items()}),
            settings=yaml.safe_dump(given, sort_keys=False, default_flow_style=None),
            not_run=NOT_RUN,
        )
    with atomic(plan.results / "report.html") as path:
        path.write_text(page, encoding="utf-8")


def _written(folder: Path, chart: Chart) -> _Shown:
    """Write a chart's files, and give a small copy for the page."""
    chart = replace(chart, name=unused_name(chart.name, [file.stem for file in folder.iterdir()]))
    has_photos = any(plot.images for plot in chart.figure.axes)
    with Image.open(chart.write(folder)) as opened:
        image, copy = opened.convert("RGB"), BytesIO()
    chart.figure.clear()  # or a long report would hold all its figures in memory
    width, height = (round(side * _PIXELS_AN_INCH / DPI) for side in image.size)
    if has_photos:
        image.thumbnail((_WIDEST_PHOTOS, image.height))
        image.save(copy, "WEBP", quality=72, method=2)
    else:
        image.quantize(64, Image.Quantize.FASTOCTREE).save(copy, "WEBP", lossless=True, method=2)
    address = "data:image/webp;base64," + base64.b64encode(copy.getvalue()).decode()
    return _Shown(chart.name, address, width, height)
