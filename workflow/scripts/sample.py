from auricle.data.image_set import ImageSet, copy_images
from auricle.data.splits import select_subjects, spread_over_subjects
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.store.checksums import checksums_in

with running(snakemake) as (job, run):
    checksums = checksums_in(folder(snakemake.input.index))
    images = ImageSet(folder(snakemake.input.images))
    part = select_subjects(images.manifest, job.settings["subjects"], checksums)
    chosen = spread_over_subjects(part, job.settings["count"], job.settings["seed"])
    copy_images(images, chosen, run.out)
