from auricle.data.image_set import ImageSet
from auricle.deocclusion.grading import grade_fillings, grade_masks
from auricle.files import write_json
from auricle.runner import running

with running(snakemake) as (job, run):
    grade = grade_masks if "masks" in job.parents else grade_fillings
    sets = {role: ImageSet(job.input(role)) for role in job.parents}
    write_json(run.out / "metrics.json", grade(**sets))
