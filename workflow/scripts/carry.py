from auricle.data.image_set import ImageSet
from auricle.deocclusion.steps import carry_masks
from auricle.runner import running

with running(snakemake) as (job, run):
    images, annotations = ImageSet(job.input("images")), ImageSet(job.input("annotations"))
    masks = job.optional_input("masks")
    carry_masks(job.context["step"], images, annotations, masks and ImageSet(masks), run.out)
