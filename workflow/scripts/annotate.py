from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.tools.interface import annotate_shard, recalled
from auricle.tools.registry import load_tool


def annotate(out):
    boxes = [recalled(ImageSet(found)) for found in job.inputs("boxes")]
    detectors = list(zip(job.annotators, boxes, strict=True))
    annotator = load_tool(job.tool, job.optional_input("model"), run.device, detectors)
    annotate_shard(
        annotator, ImageSet(job.input("images")), out, job.shard, job.tool.works_in_batches
    )


with running(snakemake) as (job, run):
    run.once(annotate)
