from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.studies.near_duplicates import write_groups

with running(snakemake) as (job, run):
    write_groups(
        {each.name: ImageSet(each.path) for each in run.jobs_at(snakemake.input.images)}, run.out
    )
