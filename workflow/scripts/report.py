from auricle.report.page import write_page
from auricle.runtime.report_stamps import writing_report
from auricle.runtime.runner import logged

with logged(snakemake, "report"), writing_report(snakemake.params.plan, "report"):
    write_page(snakemake.params.plan)
