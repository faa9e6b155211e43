from auricle.data.image_set import ImageSet
from auricle.data.ingest import clean
from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    shards = [ImageSet(path) for path in folders(snakemake.input.shards)]
    clean(folder(snakemake.input.index), shards, run.out, **job.settings)
