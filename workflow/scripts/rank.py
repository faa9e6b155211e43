from auricle.data.image_set import ImageSet
from auricle.runner import running
from auricle.studies.posteriors import Posteriors, committee, write_ranks

with running(snakemake) as (job, run):
    posteriors = committee([Posteriors.load(folder) for folder in job.inputs("members")])
    write_ranks(posteriors, ImageSet(job.input("images")).manifest, run.out, **job.settings)
