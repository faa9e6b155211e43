from auricle.runtime.runner import running
from auricle.studies.audit import AuditedSet, require_unseen
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    tested, *seen = (
        AuditedSet(part.reference, part.origin, read_members(part.path))
        for part in job.parents_as("tested") + job.parents_as("seen")
    )
    require_unseen(tested, seen)
