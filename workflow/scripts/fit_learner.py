from auricle.data.image_set import ImageSet
from auricle.runtime.runner import running
from auricle.tools.accessories.fast_masker import fit_fast_masker
from auricle.tools.accessories.samples import TeacherData
from auricle.tools.accessories.yolo import fit_yolo

with running(snakemake) as (job, run):
    sets = ([*map(ImageSet, job.inputs(role))] for role in ("samples", "labels", "ears"))
    fit = fit_yolo if job.stage == "fit_detector" else fit_fast_masker
    fit(
        job.context["tool"],
        TeacherData(job.context["finders"], *sets),
        run.out,
        weights=job.optional_input("weights"),
        device=run.device,
        checkpoint=run.checkpoint,
    )
