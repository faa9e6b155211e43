from auricle.runtime.runner import running
from auricle.studies.cross_validation import mean_estimates, mean_metrics
from auricle.studies.scores import read_estimates, read_metrics, write_scores

with running(snakemake) as (job, run):
    folds = job.inputs("folds")
    metrics = mean_metrics(list(map(read_metrics, folds)))
    write_scores(run.out, metrics, mean_estimates(list(map(read_estimates, folds))))
