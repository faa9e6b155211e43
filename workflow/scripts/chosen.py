from auricle.data.records import NOTES, Record
from auricle.runtime.kept import link_files
from auricle.runtime.runner import running
from auricle.studies.choices import read_choice

with running(snakemake) as (job, run):
    winner = job.inputs("candidates")[read_choice(job.input("choice"))]
    link_files(winner, Record.find(winner).files.keys() - {NOTES}, run.out)
