from auricle.data.image_set import ImageSet, join_shards
from auricle.runtime.inputs import folders
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    join_shards([ImageSet(path) for path in folders(snakemake.input.shards)], run.out)
