from auricle.data.external import adopt_images
from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    folder = job.step.folders[job.dataset].expanduser()
    adopt_images(ImageSet(job.input("images")), folder, run.out, shard=job.shard, **job.settings)
