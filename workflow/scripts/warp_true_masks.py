from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.steps.registry import carry_masks

with running(snakemake) as (job, run):
    images, *annotations = map(
        ImageSet, folders(snakemake.input.images) + folders(snakemake.input.annotations)
    )
    masks = folder(snakemake.input.masks)
    carry_masks(job.step, images, annotations, masks and ImageSet(masks), run.out)
