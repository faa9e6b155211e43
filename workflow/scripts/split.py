from auricle.data.image_set import ImageSet
from auricle.data.sources import checksums_in
from auricle.data.splits import select_subjects, split_images
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    checksums = checksums_in(job.optional_input("index"))
    manifest = select_subjects(
        ImageSet(job.input("images")).manifest, job.settings["subjects"], checksums
    )
    split = split_images(manifest, job.settings["split"], job.settings["seed"], checksums)
    split.to_parquet(run.out / "split.parquet", index=False)
