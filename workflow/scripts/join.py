from auricle.data.image_set import ImageSet, join_shards
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    join_shards([ImageSet(folder) for folder in job.inputs("shards")], run.out)
