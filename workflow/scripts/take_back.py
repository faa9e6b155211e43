from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.steps.own import take_back

with running(snakemake) as (job, run):
    take_back(ImageSet(job.input("images")), job.input("answers"), run.out, job.shard)
