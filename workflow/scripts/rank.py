from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.studies.posteriors import Posteriors, ensemble, write_ranks

with running(snakemake) as (job, run):
    posteriors = ensemble([Posteriors.load(folder) for folder in job.inputs("members")])
    write_ranks(posteriors, ImageSet(job.input("images")).manifest, run.out, **job.settings)
