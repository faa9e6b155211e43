from auricle.data.image_set import ImageSet
from auricle.data.listing import root_of
from auricle.geometry.tools import annotate_shard, load_tool
from auricle.runner import running

with running(snakemake) as (job, run):
    folder = job.optional_input("model") or root_of(job.context["location"])
    annotator = load_tool(job.context["tool"], folder, run.device)
    annotate_shard(annotator, ImageSet(job.input("images")), run.out, job.context["shard"])
