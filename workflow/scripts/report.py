from auricle.report.page import write_page
from auricle.runtime.freshness import viewing
from auricle.runtime.runner import logged

with logged(snakemake, "report"), viewing(snakemake.params.plan, "report"):
    write_page(snakemake.params.plan)
