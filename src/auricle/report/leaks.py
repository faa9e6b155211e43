"""What the report's first screen says of leaks that don't stop a run."""

from auricle.files import read_json
from auricle.plan import Plan


def leak_warnings(plan: Plan) -> list[str]:
    """The audits' doubts about subjects who may be in two datasets."""
    audits = [job for job in plan.stage("audit") if "people" in job.settings]
    found = (each for job in audits for each in read_json(job.path / "warnings.json"))
    return list(dict.fromkeys(found))
