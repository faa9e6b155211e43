from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.tools.accessories.ear_diffusion import fit_ear_diffusion

with running(snakemake) as (job, run):
    fit_ear_diffusion(
        job.context["tool"],
        [ImageSet(folder) for folder in job.inputs("bare")],
        run.out,
        identity_network=job.optional_input("judge"),
        device=run.device,
        checkpoint=run.checkpoint,
    )
