from auricle.data.image_set import ImageSet
from auricle.files import write_json
from auricle.runtime.runner import running
from auricle.studies.occlusion import grade_inpaintings, grade_masks

with running(snakemake) as (job, run):
    grade = grade_masks if "masks" in job.parents else grade_inpaintings
    sets = {role: ImageSet(job.input(role)) for role in job.parents}
    write_json(run.out / "metrics.json", grade(**sets))
