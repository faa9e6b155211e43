from auricle.data.external import adopt_images
from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    folder, shard = job.context["folder"], job.context["shard"]
    adopt_images(ImageSet(job.input("images")), folder, run.out, shard=shard, **job.settings)
