from auricle.data.ingest import decode_shard
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    decode_shard(job.input("index"), job.location, run.out, shard=job.shard, **job.settings)
