"""The jobs of a preparation experiment, which makes conditions and runs tools without scoring."""

from auricle.config.studies import Preparation
from auricle.plan.images import ImageJobs
from auricle.plan.occlusion import grade_masks
from auricle.plan.results import ExperimentJobs


def preparation_jobs(jobs: ImageJobs, name: str, experiment: Preparation) -> ExperimentJobs:
    """Each condition's images, each tool's annotations, and the masks' grades against a truth."""
    planned, only = ExperimentJobs(), jobs.config.only
    for dataset in experiment.datasets:
        conditions = [
            c for c in experiment.conditions if only.takes(dataset=[dataset], condition=[c])
        ]
        tools = experiment.tools if only.takes(dataset=[dataset]) else []
        planned.extras.extend(jobs.images(dataset, condition) for condition in conditions)
        planned.extras.extend(jobs.annotations_of(tool, dataset) for tool in tools)
        for condition in conditions if experiment.truth else []:
            restoring = jobs.restoring(dataset, condition)
            if restoring and restoring.stage != "carry":  # which is the truth itself
                truth = jobs.annotations(experiment.truth, restoring.source)
                planned.extras.append(grade_masks(restoring, truth))
    return planned
