from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.steps.interface import transform_shard
from auricle.steps.registry import load_step


def transform(out):
    model = folder(snakemake.input.model)
    apply = load_step(job.step, model, model and run.device)
    images, *annotations = map(
        ImageSet, folders(snakemake.input.images) + folders(snakemake.input.annotations)
    )
    transform_shard(apply, images, annotations, out, job.shard)


with running(snakemake) as (job, run):
    if job.step.has_model:
        run.once(transform)
    else:  # too quick to be worth keeping
        transform(run.out)
