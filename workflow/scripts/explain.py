from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.studies.explained_errors import explain_errors
from auricle.studies.rescoring import clean_scores

with running(snakemake) as (job, run):
    (analysis,) = run.jobs_at(snakemake.input.analysis)
    explain_errors(
        clean_scores(folder(snakemake.input.rescored), analysis),
        folders(snakemake.input.model),
        folder(snakemake.input.images),
        job.settings["weights"],
        run.out,
        run.device,
    )
