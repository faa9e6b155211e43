from auricle.data.image_set import ImageSet
from auricle.data.sources import checksums_in
from auricle.data.splits import select_subjects
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    checksums = checksums_in(job.optional_input("index"))
    members = select_subjects(
        ImageSet(job.input("images")).manifest, job.settings["subjects"], checksums
    )
    members.to_parquet(run.out / "manifest.parquet", index=False)
