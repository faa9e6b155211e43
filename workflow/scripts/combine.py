from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.studies.audit import AuditedSet
from auricle.studies.combining import combine

with running(snakemake) as (job, run):
    parts = job.parents_as("parts")
    sides = job.inputs("sides") or [None] * len(parts)
    images = [ImageSet(folder) for folder in job.inputs("images")]
    combine(list(map(AuditedSet.of, parts, sides)), images, run.out)
