from auricle.data.image_set import ImageSet
from auricle.geometry.steps import transform_shard
from auricle.runner import running

with running(snakemake) as (job, run):
    images, annotations = ImageSet(job.input("images")), ImageSet(job.input("annotations"))
    transform_shard(job.context["step"], images, annotations, run.out, job.context["shard"])
