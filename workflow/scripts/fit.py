from functools import partial

from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.tools.accessories.samples import TeacherData
from auricle.tools.registry import fit_tool

with running(snakemake) as (job, run):
    roles = ("samples", "labels", "ears", "unoccluded")
    sets = {role: [ImageSet(folder) for folder in job.inputs(role)] for role in roles}
    run.train_once(
        partial(
            fit_tool,
            job.tool,
            **sets,
            teacher_data=TeacherData(job.finders, sets["samples"], sets["labels"], sets["ears"]),
            identity_network=job.optional_input("identity_network"),
            weights=job.optional_input("weights"),
        )
    )
