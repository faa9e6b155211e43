import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.studies.embedding import embed
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    ids = read_members(job.input("members"))["id"].tolist()
    embeddings = embed(job.input("model"), ImageSet(job.input("images")), ids, run.device)
    np.save(run.out / EMBEDDINGS, embeddings)
