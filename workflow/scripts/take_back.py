from auricle.data.handover import take_back
from auricle.data.image_set import ImageSet
from auricle.runner import running

with running(snakemake) as (job, run):
    take_back(ImageSet(job.input("images")), job.input("answers"), run.out, job.context["shard"])
