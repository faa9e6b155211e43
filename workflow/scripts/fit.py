from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.tools.ears.loading import fit_tool

with running(snakemake) as (job, run):
    fit_tool(
        job.context["tool"],
        [ImageSet(folder) for folder in job.inputs("samples")],
        [ImageSet(folder) for folder in job.inputs("labels")],
        run.out,
        weights=job.optional_input("weights"),
        device=run.device,
        checkpoint=run.checkpoint,
    )
