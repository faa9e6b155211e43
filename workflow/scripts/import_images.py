from auricle.data.external import adopt_images
from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    given = job.step.folders[job.dataset].expanduser()
    adopt_images(
        ImageSet(folder(snakemake.input.images)), given, run.out, shard=job.shard, **job.settings
    )
