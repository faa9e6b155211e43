from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.steps.own import hand_over

with running(snakemake) as (job, run):
    step = job.step
    masks = dict(zip(step.mask, map(ImageSet, folders(snakemake.input.masks)), strict=True))
    hand_over(step, ImageSet(folder(snakemake.input.images)), masks, run.out, job.shard)
