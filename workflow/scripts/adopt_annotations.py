from auricle.data.image_set import ImageSet
from auricle.data.layouts.listing import root_of
from auricle.runtime.runner import running
from auricle.tools.accessories.given import load_given
from auricle.tools.interface import annotate_shard

with running(snakemake) as (job, run):
    annotator = load_given(job.context["tool"], root_of(job.context["location"]))
    annotate_shard(annotator, ImageSet(job.input("images")), run.out, job.context["shard"])
