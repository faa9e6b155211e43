from auricle.files import write_json
from auricle.recognizer.reuse import require_unseen_images, require_unseen_people
from auricle.runtime.inputs import folder
from auricle.runtime.runner import log, running
from auricle.studies.audit import AuditedSet, require_unlabelled, require_unseen, tested_in_split
from auricle.studies.same_people import compare_people

with running(snakemake) as (job, run):
    parts = run.jobs_at([*snakemake.input.tested, *snakemake.input.seen])
    tested, *seen = map(AuditedSet.of, parts)
    split, warnings = folder(snakemake.input.split), []
    for model in run.jobs_at(snakemake.input.models):
        about = {"model": model.path, "name": model.title, "other_people": model.other_people}
        if split:
            require_unseen_images(tested_in_split(tested, split), **about)
        else:
            warnings += require_unseen_people(tested, **about)
    if split:
        require_unlabelled(tested, split, seen)
    elif "people" in job.settings:
        write_json(run.out / "warnings.json", warnings := warnings + compare_people(tested, seen))
        for warning in warnings:
            log.warning(warning)
    else:
        require_unseen(tested, seen)
