from functools import partial

from auricle.data.image_set import ImageSet
from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.tools.accessories.samples import TeacherData
from auricle.tools.registry import fit_tool

with running(snakemake) as (job, run):
    sets = {
        "samples": list(map(ImageSet, folders(snakemake.input.samples))),
        "labels": list(map(ImageSet, folders(snakemake.input.labels))),
        "ears": list(map(ImageSet, folders(snakemake.input.ears))),
        "unoccluded": list(map(ImageSet, folders(snakemake.input.unoccluded))),
    }
    run.train_once(
        partial(
            fit_tool,
            job.tool,
            **sets,
            teacher_data=TeacherData(job.finders, sets["samples"], sets["labels"], sets["ears"]),
            identity_network=folder(snakemake.input.identity_network),
            weights=folder(snakemake.input.weights),
        )
    )
