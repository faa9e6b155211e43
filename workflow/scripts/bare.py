from auricle.data.image_set import ImageSet
from auricle.deocclusion.grading import keep_bare
from auricle.runner import running

with running(snakemake) as (job, run):
    images, findings = ImageSet(job.input("images")), ImageSet(job.input("findings"))
    keep_bare(images, findings, job.context["finder"], run.out)
