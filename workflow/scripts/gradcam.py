from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.studies.gradcam import write_gradcam

with running(snakemake) as (job, run):
    write_gradcam(job.input("fitted"), ImageSet(job.input("images")), run.out, run.device)
