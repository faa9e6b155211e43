"""BibTeX for the datasets and methods that a run used."""

import re
from collections.abc import Iterator
from pathlib import Path

from auricle.config.conditions import Restore
from auricle.config.model_names import TIMM_PREFIX, VGGS, parse_vit
from auricle.config.paper_parts import Citation
from auricle.config.studies import Study
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.report.latex import as_latex

_FAMILIES = ("resnet", "convnext", "dinov2", "sam2", "owlvit")  # as their weights' names start


def bibliography(plan: Plan) -> str:
    """The entries that apply, after a comment that names the datasets without one."""
    text = Path(__file__).with_suffix(".bib").read_text(encoding="utf-8")
    entries = {key: entry for entry, key in re.findall(r"(@\w+\{(\w+),.*?\n\}\n)", text, re.S)}
    datasets = [plan.config.datasets[job.name] for job in plan.stage("index")]
    used = {key for job in plan.jobs.values() for key in _methods(job)}
    used |= {each.release_id for each in datasets if each.release_id}
    uncited = {d.published.title for d in datasets if d.published and d.release_id not in entries}
    comments = [f"% Cite {title} as its publishers ask.\n" for title in sorted(uncited)]
    cited = {key: entry for key, entry in entries.items() if key in used}
    for study in (plan.config.experiments[name] for name in plan.experiments):
        for quote in study.published if isinstance(study, Study) else ():
            cited[quote.citation.key] = _entry(quote.citation)
    return "\n".join([*comments, *cited.values()])


def _entry(citation: Citation) -> str:
    """BibTeX counts even escaped braces, so a text's own become brackets."""

    def text(given: object) -> str:
        return as_latex(str(given).replace("{", "(").replace("}", ")"))

    fields = {
        "author": " and ".join(map(text, citation.authors)),
        "title": f"{{{text(citation.title)}}}",  # which keeps its capitals
        "journal": citation.venue and text(citation.venue),
        "year": citation.year,
        "doi": citation.doi and text(citation.doi),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if citation.venue else 'misc'}{{{citation.key},\n{lines}}}\n"


def _methods(job: Job) -> Iterator[str]:
    if job.stage == "weights":
        yield from (family for family in _FAMILIES if job.name.startswith(family))
    if isinstance(job.operation, Restore):
        yield "deocclusion"
    if job.kind.follows_recipe:
        model, recipe = job.settings["model"], job.settings["recipe"]
        kinds = {
            "ensembles": model in VGGS,
            "overlap": parse_vit(model),
            "timm": model.startswith(TIMM_PREFIX),
            recipe.loss: job.stage == "learn" and recipe.strategy != "frozen",
        }
        yield from (key for key, applies in kinds.items() if applies)
