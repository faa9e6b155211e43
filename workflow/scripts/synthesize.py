from auricle.data.synthetic.dataset import write_dataset
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    write_dataset(job.settings["synthesis"], run.out)
