import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.metrics.fusion import fuse
from auricle.runtime.inputs import folders
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    parts = [np.load(path / EMBEDDINGS) for path in folders(snakemake.input.embeddings)]
    np.save(run.out / EMBEDDINGS, fuse(parts, **job.settings))
