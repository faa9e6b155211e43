from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.steps.interface import transform_shard
from auricle.steps.registry import load_step


def transform(out):
    model = job.optional_input("model")
    apply = load_step(job.step, model, model and run.device)
    images, *annotations = map(ImageSet, job.inputs("images") + job.inputs("annotations"))
    transform_shard(apply, images, annotations, out, job.shard)


with running(snakemake) as (job, run):
    if job.step.has_model:
        run.once(transform)
    else:  # too quick to be worth keeping
        transform(run.out)
