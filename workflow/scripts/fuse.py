import numpy as np

from auricle.runner import running
from auricle.studies.fusion import fuse

with running(snakemake) as (job, run):
    parts = [np.load(folder / "embeddings.npy") for folder in job.inputs("embeddings")]
    np.save(run.out / "embeddings.npy", fuse(parts, **job.settings))
