from auricle.data.image_set import ImageSet
from auricle.data.splits import select_subjects, split_images
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.store.checksums import checksums_in

with running(snakemake) as (job, run):
    checksums = checksums_in(folder(snakemake.input.index))
    manifest = select_subjects(
        ImageSet(folder(snakemake.input.images)).manifest, job.settings["subjects"], checksums
    )
    split = split_images(manifest, job.settings["split"], job.settings["seed"], checksums)
    split.to_parquet(run.out / "split.parquet", index=False)
