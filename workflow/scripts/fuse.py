import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.metrics.fusion import fuse
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    parts = [np.load(folder / EMBEDDINGS) for folder in job.inputs("embeddings")]
    np.save(run.out / EMBEDDINGS, fuse(parts, **job.settings))
