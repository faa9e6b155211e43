from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.store.model_cache import link_files
from auricle.store.records import NOTES, Record
from auricle.studies.choices import read_choice

with running(snakemake) as (job, run):
    winner = folders(snakemake.input.candidates)[read_choice(folder(snakemake.input.choice))]
    link_files(winner, Record.find(winner).files.keys() - {NOTES}, run.out)
