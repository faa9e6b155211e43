from auricle.data.elsewhere import adopt_pictures
from auricle.data.image_set import ImageSet
from auricle.runner import running

with running(snakemake) as (job, run):
    folder, shard = job.context["folder"], job.context["shard"]
    adopt_pictures(ImageSet(job.input("images")), folder, run.out, shard=shard, **job.settings)
