"""report.html: every table and figure on one page that needs no other file."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import jinja2
import matplotlib
import yaml

from auricle.files import atomic, read_json
from auricle.plan import Plan
from auricle.report.choices import with_choices
from auricle.report.figures.curves import cmc_charts, learning_charts
from auricle.report.figures.deocclusion import occlusion_sheets, restoration_strips
from auricle.report.figures.errors import error_sheets
from auricle.report.figures.figure import STYLE, Chart
from auricle.report.figures.images import contact_sheets, gradcam_charts
from auricle.report.figures.protocols import protocol_charts
from auricle.report.figures.verification import overlap_charts, score_charts
from auricle.report.leaks import leak_warnings
from auricle.report.names import set_title
from auricle.report.outputs import long_tables, tables_by_section
from auricle.report.seed_groups import seed_groups_of
from auricle.report.tables.lineage import weights_title
from auricle.report.tables.table import NOT_RUN


def write_page(plan: Plan) -> None:
    """Write the results folder's figures/ and report.html from the store."""
    plan = with_choices(plan)
    with atomic(plan.results / "figures") as folder, matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        folder.mkdir()
        figures = {
            section: [(chart.caption, _data_url(chart.write(folder))) for chart in charts]
            for section, charts in _charts_by_section(plan).items()
        }
    tables = tables_by_section(plan, long_tables(plan))
    lineages = tables.pop("Provenance")
    sections = [
        (name, tables.get(name, []), figures.get(name, []))
        for name in dict.fromkeys([*tables, *figures])
        if tables.get(name) or figures.get(name)
    ]
    provenance = read_json(plan.results / "run.json")["provenance"]
    datasets = provenance["datasets"]
    jobs = [each for job in provenance["jobs"].values() for each in [job, *job.get("shards", [])]]
    given = plan.config.model_dump(mode="json", by_alias=True, exclude_unset=True)
    only = plan.config.only.changed()
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        config=plan.config,
        experiments=dict(_experiments(plan)),
        only="; ".join(f"{key} {', '.join(map(str, values))}" for key, values in only.items()),
        skipped=len(plan.skipped),
        synthetic=[name for name in datasets if plan.config.datasets[name].layout == "synthetic"],
        warnings=[warning for summary in datasets.values() for warning in summary["warnings"]],
        leaks=leak_warnings(plan),
        sections=sections,
        provenance=provenance,
        lineages=lineages,
        weights=list(map(weights_title, provenance["weights"])),
        hardware=sorted({job["hardware"] for job in jobs}),
        versions=sorted({" ".join(item) for job in jobs for item in job["versions"].items()}),
        settings=yaml.safe_dump(given, sort_keys=False, default_flow_style=None),
        not_run=NOT_RUN,
    )
    with atomic(plan.results / "report.html") as path:
        path.write_text(page, encoding="utf-8")


def _charts_by_section(plan: Plan) -> dict[str, Iterator[Chart]]:
    identification, verification = (
        seed_groups_of(plan, "identification"),
        seed_groups_of(plan, "verification"),
    )
    return {
        "Identification": chain(cmc_charts(identification), gradcam_charts(plan)),
        "Verification": chain(overlap_charts(verification), score_charts(verification)),
        "Protocols": protocol_charts(plan),
        "Errors": error_sheets(plan),
        "De-occlusion": chain(restoration_strips(plan), occlusion_sheets(plan)),
        "Images": contact_sheets(plan),
        "Training": learning_charts(
            plan, seed_groups_of(replace(plan, cells=plan.cells + plan.validations))
        ),
    }


def _experiments(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each experiment's name, and a sentence on what it ran."""
    config = plan.config

    def titles(references: list[str]) -> str:
        return ", ".join(set_title(config, reference) for reference in references)

    for name in config.run or config.experiments:
        experiment = config.experiments[name]
        yield name, experiment.describe(titles)


def _data_url(png: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()
