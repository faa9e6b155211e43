# Views of the store, under results/<name>/.


rule tables:
    """Gather the metrics and the provenance, and lay the tables out."""
    input:
        report_inputs,
    output:
        metrics=PLAN.results / "metrics.csv",
        breakdowns=PLAN.results / "breakdowns.csv",
        comparisons=PLAN.results / "comparisons.csv",
        occlusion=PLAN.results / "occlusion.csv",
        run=PLAN.results / "run.json",
        tables=directory(PLAN.results / "tables"),
        latex=PLAN.results / "tables.tex",
    log:
        f"results/logs/tables/{CONFIG.name}.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        plan=PLAN,
        stamp=report_stamp,
    script:
        "../scripts/tables.py"


rule report:
    """Draw the figures, and put everything on one page."""
    input:
        rules.tables.output,
    output:
        page=PLAN.results / "report.html",
        figures=directory(PLAN.results / "figures"),
    log:
        f"results/logs/report/{CONFIG.name}.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        plan=PLAN,
        stamp=report_stamp,
    script:
        "../scripts/report.py"
