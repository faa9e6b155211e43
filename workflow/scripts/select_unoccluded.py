from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.occlusion import keep_unoccluded

with running(snakemake) as (job, run):
    images, annotations = (
        ImageSet(folder(snakemake.input.images)),
        ImageSet(folder(snakemake.input.annotations)),
    )
    keep_unoccluded(images, annotations, job.finder, run.out)
