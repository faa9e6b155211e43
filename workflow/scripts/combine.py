from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folders
from auricle.runtime.runner import running
from auricle.studies.audit import AuditedSet
from auricle.studies.combining import combine

with running(snakemake) as (job, run):
    parts = run.jobs_at(snakemake.input.parts)
    sides = folders(snakemake.input.sides) or [None] * len(parts)
    images = [ImageSet(path) for path in folders(snakemake.input.images)]
    combine(list(map(AuditedSet.of, parts, sides)), images, run.out)
