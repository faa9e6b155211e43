from auricle.data.ingest import index_dataset
from auricle.runtime.runner import running
from auricle.store.freshness import manifest_unchanged

with running(snakemake) as (job, run), manifest_unchanged(job.location):
    rules = job.settings.get("subject_rules", {})
    index_dataset(job.location, run.out, job.settings["layout"], job.settings["pattern"], **rules)
