from auricle.data.image_set import ImageSet
from auricle.data.splits import select_subjects
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    members = select_subjects(ImageSet(job.input("images")).manifest, job.settings["subjects"])
    members.to_parquet(run.out / "manifest.parquet", index=False)
