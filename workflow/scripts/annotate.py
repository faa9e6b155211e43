from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.tools.interface import annotate_shard, recalled
from auricle.tools.registry import load_tool


def annotate(out):
    boxes = [recalled(ImageSet(found)) for found in folders(snakemake.input.boxes)]
    detectors = list(zip(job.annotators, boxes, strict=True))
    annotator = load_tool(job.tool, folder(snakemake.input.model), run.device, detectors)
    annotate_shard(
        annotator,
        ImageSet(folder(snakemake.input.images)),
        out,
        job.shard,
        job.tool.works_in_batches,
    )


with running(snakemake) as (job, run):
    run.once(annotate)
