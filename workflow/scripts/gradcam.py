from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.gradcam import write_gradcam

with running(snakemake) as (job, run):
    write_gradcam(
        folder(snakemake.input.fitted),
        ImageSet(folder(snakemake.input.images)),
        run.out,
        run.device,
    )
