from auricle.report.outputs import write_tables
from auricle.runtime.report_stamps import writing_report
from auricle.runtime.runner import logged

with logged(snakemake, "tables"), writing_report(snakemake.params.plan, "tables"):
    write_tables(snakemake.params.plan)
