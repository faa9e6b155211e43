from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.studies.posteriors import HELD_OUT, TESTED, Posteriors, ensemble, write_ranks

with running(snakemake) as (job, run):
    name = HELD_OUT if "held_out" in job.settings else TESTED
    posteriors = ensemble([Posteriors.load(folder, name) for folder in job.inputs("members")])
    manifest = ImageSet(job.input("images")).manifest
    write_ranks(posteriors, manifest, run.out, job.settings["breakdowns"])
