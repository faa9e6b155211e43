import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.embedding import embed
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    ids = read_members(folder(snakemake.input.members))["id"].tolist()
    embeddings = embed(
        folder(snakemake.input.model), ImageSet(folder(snakemake.input.images)), ids, run.device
    )
    np.save(run.out / EMBEDDINGS, embeddings)
