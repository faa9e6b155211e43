from auricle.data.ingest import decode_shard
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    decode_shard(
        folder(snakemake.input.index), job.location, run.out, shard=job.shard, **job.settings
    )
