from auricle.data.image_set import ImageSet
from auricle.data.ingest import clean
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    shards = [ImageSet(folder) for folder in job.inputs("shards")]
    clean(job.input("index"), shards, run.out, **job.settings)
