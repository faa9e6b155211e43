from auricle.data.image_set import ImageSet
from auricle.deocclusion.steps import load_step
from auricle.geometry.steps import transform_shard
from auricle.runner import running

with running(snakemake) as (job, run):
    model = job.optional_input("model")
    apply = load_step(job.context["step"], model, model and run.device)
    images, annotations = ImageSet(job.input("images")), ImageSet(job.input("annotations"))
    transform_shard(apply, images, annotations, run.out, job.context["shard"])
