from auricle.data.image_set import ImageSet
from auricle.deocclusion.fast_masker import fit_fast_masker
from auricle.deocclusion.lessons import Material
from auricle.deocclusion.yolo import fit_yolo
from auricle.runner import running

with running(snakemake) as (job, run):
    sets = ([*map(ImageSet, job.inputs(role))] for role in ("samples", "labels", "ears"))
    fit = fit_yolo if job.stage == "fit_detector" else fit_fast_masker
    fit(
        job.context["tool"],
        Material(job.context["finders"], *sets),
        run.out,
        weights=job.optional_input("weights"),
        device=run.device,
        checkpoint=run.checkpoint,
    )
