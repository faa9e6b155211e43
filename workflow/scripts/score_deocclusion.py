from auricle.data.image_set import ImageSet
from auricle.files import write_json
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.occlusion import grade_inpaintings, grade_masks

with running(snakemake) as (job, run):
    truth = ImageSet(folder(snakemake.input.truth))
    if masks := folder(snakemake.input.masks):
        grades = grade_masks(truth=truth, masks=ImageSet(masks))
    else:
        clean, images = folder(snakemake.input.clean), folder(snakemake.input.images)
        grades = grade_inpaintings(truth=truth, clean=ImageSet(clean), images=ImageSet(images))
    write_json(run.out / "metrics.json", grades)
