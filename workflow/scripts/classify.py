import numpy as np
import pandas as pd

from auricle.data.external import EMBEDDINGS
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.identification import classify_embeddings
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    ids = read_members(folder(snakemake.input.members))["id"]
    embeddings = pd.DataFrame(np.load(folder(snakemake.input.embeddings) / EMBEDDINGS), ids)
    classify_embeddings(
        embeddings, pd.read_parquet(folder(snakemake.input.split) / "split.parquet"), run.out
    )
