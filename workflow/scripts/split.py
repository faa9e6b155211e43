from auricle.data.image_set import ImageSet
from auricle.data.splits import select_subjects, split_images
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    manifest = select_subjects(ImageSet(job.input("images")).manifest, job.settings["subjects"])
    split = split_images(manifest, job.settings["split"], job.settings["seed"])
    split.to_parquet(run.out / "split.parquet", index=False)
