from auricle.data.image_set import ImageSet
from auricle.data.splits import select_subjects
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.store.checksums import checksums_in

with running(snakemake) as (job, run):
    checksums = checksums_in(folder(snakemake.input.index))
    members = select_subjects(
        ImageSet(folder(snakemake.input.images)).manifest, job.settings["subjects"], checksums
    )
    members.to_parquet(run.out / "manifest.parquet", index=False)
