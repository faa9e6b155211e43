import numpy as np
import pandas as pd

from auricle.data.external import EMBEDDINGS
from auricle.runtime.runner import running
from auricle.studies.identification import classify_embeddings
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    ids = read_members(job.input("members"))["id"]
    embeddings = pd.DataFrame(np.load(job.input("embeddings") / EMBEDDINGS), ids)
    classify_embeddings(embeddings, pd.read_parquet(job.input("split") / "split.parquet"), run.out)
