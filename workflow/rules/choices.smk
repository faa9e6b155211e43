# Choosing among an experiment's runs, on validation images.


rule choose:
    """Find the candidate with the best validation metric."""
    input:
        validations=parents("validations"),
    output:
        stored("choose"),
    log:
        log_of("choose"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/choose.py"


rule chosen:
    """Link to the chosen candidate's files, for the jobs that test it."""
    input:
        choice=parents("choice"),
        candidates=parents("candidates"),
        waits_for=parents("images", "split"),
    output:
        stored("chosen"),
    log:
        log_of("chosen"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/chosen.py"
