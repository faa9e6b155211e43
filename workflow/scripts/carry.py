from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.steps.registry import carry_masks

with running(snakemake) as (job, run):
    images, *annotations = map(ImageSet, job.inputs("images") + job.inputs("annotations"))
    masks = job.optional_input("masks")
    carry_masks(job.step, images, annotations, masks and ImageSet(masks), run.out)
