from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.steps.registry import carry_masks

with running(snakemake) as (job, run):
    images, annotations = ImageSet(job.input("images")), ImageSet(job.input("annotations"))
    masks = job.optional_input("masks")
    carry_masks(job.context["step"], images, annotations, masks and ImageSet(masks), run.out)
