from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.steps.own import take_back

with running(snakemake) as (job, run):
    take_back(
        ImageSet(folder(snakemake.input.images)),
        folder(snakemake.input.answers),
        run.out,
        job.shard,
    )
