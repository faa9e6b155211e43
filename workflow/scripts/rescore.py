from functools import cache

import pandas as pd

from auricle.plan.near_duplicates import read_to_rescore
from auricle.runtime.runner import running
from auricle.studies.identities import read_members
from auricle.studies.near_duplicates import GROUPS, rescore_pairs, rescore_ranks

manifest = cache(read_members)  # most results share their sets


def rescored(scored):
    read = read_to_rescore(scored)
    if scored.stage == "rank":
        (split,) = read["split"]
        roles = pd.read_parquet(split.path / "split.parquet")
        return rescore_ranks(groups, manifest(split.input("images")), roles, scored.path)
    members = manifest(scored.input("members"), scored.optional_input("sides"))
    seen = pd.concat([members["digest"][:0], *(manifest(p.path)["digest"] for p in read["seen"])])
    protocol = scored.settings["protocol"]
    return rescore_pairs(groups, members, seen, scored.input("embeddings"), protocol, threads=1)


with running(snakemake) as (job, run):
    groups = pd.read_parquet(job.input("groups") / GROUPS)
    for each in job.parents_as("scored"):
        rescored(each).save(run.out / f"{each.key}.json")
