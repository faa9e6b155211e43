from auricle.data.ingest import decode_shard
from auricle.runner import running

with running(snakemake) as (job, run):
    decode_shard(job.input("index"), out=run.out, **job.settings, **job.context)
