from auricle.data.image_set import ImageSet
from auricle.deocclusion.ear_diffusion import fit_ear_diffusion
from auricle.runner import running

with running(snakemake) as (job, run):
    fit_ear_diffusion(
        job.context["tool"],
        [ImageSet(folder) for folder in job.inputs("bare")],
        run.out,
        judge=job.optional_input("judge"),
        device=run.device,
        checkpoint=run.checkpoint,
    )
