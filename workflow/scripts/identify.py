import pandas as pd

from auricle.data.image_set import ImageSet
from auricle.plan.jobs import TRAINING_SETS
from auricle.runtime.runner import running
from auricle.studies.identification import fit_identifier

with running(snakemake) as (job, run):
    fit_identifier(
        ImageSet(job.input("images")),
        pd.read_parquet(job.input("split") / "split.parquet"),
        run.out,
        **job.settings,
        weights=job.optional_input("weights"),
        device=run.device,
        checkpoint=run.checkpoint,
        cache=TRAINING_SETS,
    )
