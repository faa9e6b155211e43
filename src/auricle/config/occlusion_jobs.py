"""The jobs that score de-occlusion against a known truth."""

from collections.abc import Iterator

from auricle.config.cells import Trial, Work
from auricle.config.experiments import Occlusion, Verification
from auricle.config.image_jobs import ImageJobs
from auricle.config.jobs import Job
from auricle.config.verification_jobs import audit, embedders

CLEAN, OCCLUDED = "clean", "occluded"
_PROTOCOL = "subject"


def occlusion_work(jobs: ImageJobs, name: str, experiment: Occlusion) -> Work:
    scoring = jobs.config.experiments[experiment.models_of]
    assert isinstance(scoring, Verification)
    source = jobs.config.conditions[experiment.occluded].source
    work = Work()
    for reference in experiment.test:
        drawn = jobs.sample(reference, source, experiment.pictures, seed=0)
        clean = jobs.bare(drawn, experiment.bare_by)
        occluded = jobs.step(experiment.occluded, clean)
        truth = jobs.carried(occluded)
        for condition in experiment.restored:
            found = jobs.annotations(jobs.config.conditions[condition].tool, occluded)
            work.exhibits.append(grade_masks(found, truth))
        for condition, masks, pictures in _variants(jobs, experiment, clean, occluded, truth):
            error = None
            if pictures is not clean:
                parents = {"truth": truth, "clean": clean, "images": pictures}
                work.exhibits.append(error := Job("grade", pictures.name, parents=parents))
            for embedder in embedders(jobs, scoring):
                job = _verify(embedder.job, pictures, clean, jobs.members(reference))
                cell = embedder.cell(name, reference, condition, _PROTOCOL, job)
                work.trials.append(Trial(cell, masks, pictures, error))
    return work


def grade_masks(found: Job, truth: Job) -> Job:
    return Job("grade", found.name, parents={"truth": truth, "masks": found})


def _variants(
    jobs: ImageJobs, experiment: Occlusion, clean: Job, occluded: Job, truth: Job
) -> Iterator[tuple[str, str, Job]]:
    yield CLEAN, "", clean
    yield OCCLUDED, "", occluded
    for condition in experiment.restored:
        yield condition, "true", jobs.step(condition, occluded, truth)
        yield condition, "predicted", jobs.step(condition, occluded)


def _verify(embedder: Job, pictures: Job, clean: Job, part: Job) -> Job:
    name = f"{embedder.name}-on-{pictures.name}"
    inputs = {"model": embedder, "images": pictures, "members": clean}
    embeddings = Job("embed", name, parents=inputs)
    parents = {"embeddings": embeddings, "members": clean}
    parents["audit"] = audit(part, embedder, [embeddings])
    return Job("verify", name, {"protocol": _PROTOCOL, "breakdowns": []}, parents)
