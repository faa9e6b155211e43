from auricle.report.outputs import write_tables
from auricle.runtime.freshness import viewing
from auricle.runtime.runner import logged

with logged(snakemake, "tables"), viewing(snakemake.params.plan, "tables"):
    write_tables(snakemake.params.plan)
