"""The jobs that score de-occlusion against a known truth."""

from collections.abc import Iterator

from auricle.config.cells import Trial, Work
from auricle.config.conditions import Restore
from auricle.config.entrants import Embedder, Entrant, embedders
from auricle.config.experiments import Occlusion, Verification
from auricle.config.image_jobs import ImageJobs
from auricle.config.jobs import Job
from auricle.config.verification_jobs import audit

CLEAN, OCCLUDED = "clean", "occluded"
_PROTOCOL = "subject"


def occlusion_work(jobs: ImageJobs, name: str, experiment: Occlusion) -> Work:
    scoring = jobs.config.experiments[experiment.models_of]
    assert isinstance(scoring, Verification)
    source = jobs.config.conditions[experiment.occluded].source
    only, work = jobs.config.only, Work()
    restored = [each for each in experiment.restored if each in (only.condition or [each])]
    if not restored and {CLEAN, OCCLUDED, experiment.occluded}.isdisjoint(only.condition or []):
        return work
    for reference in experiment.test:
        # The clean and the occluded images are what any restored ones are measured by.
        scorers = [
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
        if not scorers:
            continue
        drawn = jobs.sample(reference, source, experiment.pictures, seed=0)
        clean = jobs.bare(drawn, experiment.bare_by)
        occluded = jobs.step(experiment.occluded, clean)
        truth = jobs.carried(occluded)
        for condition in restored:
            for tool in jobs.config.conditions[condition].annotators:
                if jobs.config.tool(tool).finds == "accessory masks":
                    work.exhibits.append(grade_masks(jobs.annotations(tool, occluded), truth))
        for condition, masks, pictures in _variants(jobs, restored, clean, occluded, truth):
            error = None
            if pictures is not clean:
                parents = {"truth": truth, "clean": clean, "images": pictures}
                work.exhibits.append(error := Job("grade", pictures.name, parents=parents))
            for embedder in scorers:
                job = _verify(jobs, embedder, pictures, clean, jobs.members(reference))
                cell = Entrant.alone(embedder, condition).cell(name, reference, _PROTOCOL, job)
                work.trials.append(Trial(cell, masks, pictures, error))
    return work


def grade_masks(found: Job, truth: Job) -> Job:
    return Job("grade", found.name, parents={"truth": truth, "masks": found})


def _variants(
    jobs: ImageJobs, restored: list[str], clean: Job, occluded: Job, truth: Job
) -> Iterator[tuple[str, str, Job]]:
    yield CLEAN, "", clean
    yield OCCLUDED, "", occluded
    for condition in restored:
        if isinstance(jobs.config.conditions[condition], Restore):
            yield condition, "true", jobs.step(condition, occluded, truth)
        yield condition, "predicted", jobs.step(condition, occluded)


def _verify(jobs: ImageJobs, embedder: Embedder, pictures: Job, clean: Job, part: Job) -> Job:
    embeddings = embedder.embed(jobs, pictures, clean, pictures.name)
    parents = {"embeddings": embeddings, "members": clean}
    parents["audit"] = audit(part, [embedder], [embeddings])
    return Job("verify", embeddings.name, {"protocol": _PROTOCOL, "breakdowns": []}, parents)
