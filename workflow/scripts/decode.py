from auricle.data.ingest import decode_shard
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    location, shard = job.context["location"], job.context["shard"]
    decode_shard(job.input("index"), location, run.out, shard=shard, **job.settings)
