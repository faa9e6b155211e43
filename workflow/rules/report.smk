# The models' costs, and the views of the store under results/<name>/.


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
    threads: 1
    resources:
        **needs(gigabytes=8, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/cost.py"


rule tables:
    """Gather the metrics and the provenance, and lay the tables out."""
    input:
        jobs=report_inputs,
    output:
        metrics=report(PLAN.results / "metrics.csv", category="Results"),
        breakdowns=PLAN.results / "breakdowns.csv",
        comparisons=PLAN.results / "comparisons.csv",
        costs=PLAN.results / "costs.csv",
        curves=PLAN.results / "curves.csv",
        fairness=PLAN.results / "fairness.csv",
        errors=PLAN.results / "errors.csv",
        occlusion=PLAN.results / "occlusion.csv",
        summary=PLAN.results / "summary.json",
        references=PLAN.results / "references.bib",
        run=PLAN.results / "run.json",
        tables=directory(PLAN.results / "tables"),
        latex=PLAN.results / "tables.tex",
    log:
        f"results/logs/tables/{PLAN.results.name}.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        plan=PLAN,
    script:
        "../scripts/tables.py"


rule report:
    """Draw the figures, and put everything on one page."""
    input:
        tables=rules.tables.output,
    output:
        page=report(PLAN.results / "report.html", category="Results"),
        figures=report(
            directory(PLAN.results / "figures"), patterns=["{name}.png"], category="Figures"
        ),
    log:
        f"results/logs/report/{PLAN.results.name}.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        plan=PLAN,
    script:
        "../scripts/report.py"


TABLES_FILES, REPORT_FILES = list(rules.tables.output), list(rules.report.output)
