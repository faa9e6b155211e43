from auricle.data.image_set import ImageSet
from auricle.data.layouts.listing import root_of
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.tools.interface import annotate_shard
from auricle.tools.registry import load_tool

with running(snakemake) as (job, run):
    annotator = load_tool(job.tool, root_of(job.location))
    annotate_shard(annotator, ImageSet(folder(snakemake.input.images)), run.out, job.shard)
