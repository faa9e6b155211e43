from auricle.data.image_set import ImageSet
from auricle.data.listing import root_of
from auricle.deocclusion.tools import load_tool
from auricle.geometry.annotation import recalled
from auricle.geometry.tools import annotate_shard
from auricle.runner import running

with running(snakemake) as (job, run):
    folder = job.optional_input("model") or root_of(job.context["location"])
    boxes = [recalled(ImageSet(found)) for found in job.inputs("boxes")]
    detectors = list(zip(job.context.get("detectors", []), boxes, strict=True))
    annotator = load_tool(job.context["tool"], folder, run.device, detectors)
    annotate_shard(annotator, ImageSet(job.input("images")), run.out, job.context["shard"])
