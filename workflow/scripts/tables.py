from auricle.report.outputs import write_tables
from auricle.runtime.runner import logged

with logged(snakemake, "tables"):
    write_tables(snakemake.params.plan)
