# The models' costs, and the views of the store under results/<name>/.

from auricle.report.output_folder import FILES


rule cost:
    """Measure each tested network's parameters, bytes, FLOPs and latency, on one CPU thread."""
    input:
        model=parents("model"),
    output:
        stored("cost"),
    log:
        log_of("cost"),
    conda:
        network_environment("torch")
    resources:
        **needs(gigabytes=8, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/cost.py"


rule tables:
    """Gather the metrics and the provenance, and lay the tables out."""
    input:
        waits_for=report_inputs,
    output:
        **{
            name: update(PLAN.folder / file)
            for name, file in FILES["tables"].items()
            if name != "metrics"
        },
        # With `update`, Snakemake deletes nothing first. Subfolders may hold the user's files too.
        metrics=report(update(PLAN.folder / "metrics.csv"), category="Results"),
    log:
        f"results/logs/tables/{PLAN.folder.name}.log",
    conda:
        "../../envs/report.yaml"
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        plan=PLAN,
    script:
        "../scripts/tables.py"


rule report:
    """Draw the figures, and put everything on one page."""
    input:
        waits_for=rules.tables.output,
    output:
        page=report(update(PLAN.folder / "report.html"), category="Results"),
    log:
        f"results/logs/report/{PLAN.folder.name}.log",
    conda:
        "../../envs/report.yaml"
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        plan=PLAN,
    script:
        "../scripts/report.py"


TABLES_FILES, REPORT_FILES = list(rules.tables.output), list(rules.report.output)
