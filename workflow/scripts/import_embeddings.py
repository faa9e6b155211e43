import numpy as np

from auricle.data.external import EMBEDDINGS, adopt_embeddings
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    embeddings = adopt_embeddings(job.location, read_members(folder(snakemake.input.members)))
    np.save(run.out / EMBEDDINGS, embeddings)
