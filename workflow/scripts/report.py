from auricle.report.page import write_page
from auricle.runner import logged

with logged(snakemake, "report"):
    write_page(snakemake.params.plan)
