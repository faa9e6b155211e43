import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet, rows_of
from auricle.recognizer.teaching import teachers_embeddings
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    rows, raw = (
        rows_of(read_members(folder(snakemake.input.members))),
        ImageSet(folder(snakemake.input.images)),
    )
    np.save(
        run.out / EMBEDDINGS,
        teachers_embeddings(folder(snakemake.input.teacher), raw, rows, run.device, **job.settings),
    )
