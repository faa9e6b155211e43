from auricle.data.image_set import ImageSet, copy_images
from auricle.data.sources import checksums_in
from auricle.data.splits import select_subjects, spread_over_subjects
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    checksums = checksums_in(job.optional_input("index"))
    images = ImageSet(job.input("images"))
    part = select_subjects(images.manifest, job.settings["subjects"], checksums)
    chosen = spread_over_subjects(part, job.settings["count"], job.settings["seed"])
    copy_images(images, chosen, run.out)
