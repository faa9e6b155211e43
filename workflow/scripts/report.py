from auricle.report.page import write_page
from auricle.runtime.runner import logged

with logged(snakemake, "report"):
    write_page(snakemake.params.plan)
