from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.refinement import refine

with running(snakemake) as (job, run):
    sample = ImageSet(folder(snakemake.input.samples))
    run.once(
        lambda out: refine(
            folder(snakemake.input.model), sample, out, **job.settings, device=run.device
        )
    )
