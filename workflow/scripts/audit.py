import pandas as pd

from auricle.data.layouts.listing import root_of
from auricle.files import write_json
from auricle.plan.leaks import audited_parts
from auricle.runtime.runner import log, running
from auricle.studies.audit import AuditedSet, require_unlabelled, require_unseen
from auricle.studies.identities import read_members
from auricle.studies.same_people import compare_people

with running(snakemake) as (job, run):
    tested, *seen = (
        AuditedSet(
            p.reference, p.origin, read_members(p.path), p.people, root_of(p.location), p.ruled_out
        )
        for p in audited_parts(job)
    )
    if split := job.optional_input("split"):
        require_unlabelled(tested, pd.read_parquet(split / "split.parquet"), seen)
    elif "people" in job.settings:
        write_json(run.out / "warnings.json", warnings := compare_people(tested, seen))
        for warning in warnings:
            log.warning(warning)
    else:
        require_unseen(tested, seen)
