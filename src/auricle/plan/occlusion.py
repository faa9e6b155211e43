"""The jobs that score de-occlusion against a known truth."""

from collections.abc import Iterator
from dataclasses import replace

from auricle.config.conditions import Restore
from auricle.config.experiments import CLEAN, OCCLUDED
from auricle.config.studies import Occlusion, Verification
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job
from auricle.plan.leaks import people_audits
from auricle.plan.results import ExperimentJobs, OcclusionResult
from auricle.plan.systems import Embedder, System, embedders
from auricle.plan.typed_jobs import ImagesJob
from auricle.plan.verification import audit

_PROTOCOL = "subject"


def occlusion_jobs(jobs: ImageJobs, name: str, experiment: Occlusion) -> ExperimentJobs:
    """A result for each network on the clean, the occluded and each restored variant."""
    scoring = jobs.config.experiments[experiment.models_of]
    assert isinstance(scoring, Verification)
    source = jobs.config.conditions[experiment.occluded].source
    only, planned = jobs.config.only, ExperimentJobs()
    restored = [each for each in experiment.restored if each in (only.condition or [each])]
    if not restored and {CLEAN, OCCLUDED, experiment.occluded}.isdisjoint(only.condition or []):
        return planned
    for reference in experiment.test:
        # The clean and the occluded images are what any restored ones are measured by.
        networks = [
            each
            for each in embedders(jobs, scoring)
            if only.takes(
                model=[each.member.model],
                recipe=[each.member.recipe],
                condition=only.condition or [],
                dataset=[reference],
                seed=[each.seed],
            )
        ]
        if not networks:
            continue
        drawn = jobs.sample(reference, source, experiment.pictures, seed=0)
        clean = jobs.unoccluded(drawn, experiment.bare_by)
        occluded = jobs.step(experiment.occluded, clean)
        truth = jobs.carried(occluded)
        for condition in restored:
            for tool in jobs.config.conditions[condition].annotators:
                if jobs.config.tool(tool).finds == "accessory masks":
                    planned.extras.append(grade_masks(jobs.annotations(tool, occluded), truth))
        for condition, masks, images in _variants(jobs, restored, clean, occluded, truth):
            error = None
            if images is not clean:
                parents = {"truth": truth, "clean": clean, "images": images}
                planned.extras.append(error := Job("grade", images.name, parents=parents))
            for embedder in networks:
                job = _verify(jobs, embedder, images, clean, jobs.members(reference))
                result = System.alone(embedder, condition).result(
                    jobs.config, name, reference, _PROTOCOL, job
                )
                result = replace(result, checks=tuple(people_audits(job)))
                planned.occlusion_results.append(OcclusionResult(result, masks, images, error))
    return planned


def grade_masks(found: Job, truth: Job) -> Job:
    """The job that scores found accessory masks against the true ones."""
    return Job("grade", found.name, parents={"truth": truth, "masks": found})


def _variants(
    jobs: ImageJobs, restored: list[str], clean: ImagesJob, occluded: ImagesJob, truth: Job
) -> Iterator[tuple[str, str, Job]]:
    yield CLEAN, "", clean
    yield OCCLUDED, "", occluded
    for condition in restored:
        if isinstance(jobs.config.conditions[condition], Restore):
            yield condition, "true", jobs.step(condition, occluded, truth)
        yield condition, "predicted", jobs.step(condition, occluded)


def _verify(jobs: ImageJobs, embedder: Embedder, images: Job, clean: ImagesJob, part: Job) -> Job:
    embeddings = embedder.embed(jobs, images, clean, images.name)
    parents = {"embeddings": embeddings, "members": clean}
    parents["audit"] = audit(part, [embedder], [embeddings])
    return Job("verify", embeddings.name, {"protocol": _PROTOCOL, "breakdowns": []}, parents)
