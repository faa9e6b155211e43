from auricle.data.image_set import ImageSet
from auricle.data.listing import root_of
from auricle.deocclusion.given import load_given
from auricle.geometry.annotation import annotate_shard
from auricle.runner import running

with running(snakemake) as (job, run):
    annotator = load_given(job.context["tool"], root_of(job.context["location"]))
    annotate_shard(annotator, ImageSet(job.input("images")), run.out, job.context["shard"])
