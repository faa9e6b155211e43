"""A patch of Snakemake that doesn't take hold stops the run."""

import pytest

OTHER_SNAKEMAKES = {
    "no longer keeps the reasons": """
from collections import defaultdict
from snakemake.dag import DAG
from snakemake.jobs import Reason
DAG.reason = lambda dag, job: vars(dag).setdefault("_why", defaultdict(Reason))[job]
""",
    "no longer calls `_build_dag`": """
def execute(*given, **named):
    del workflow._build_dag
    return type(workflow).execute(workflow, *given, **named)
workflow.execute = execute
""",
    "would not make an outdated file again": """
from snakemake.dag import DAG
DAG.forcefiles = property(lambda _: set(), lambda *_: None)
""",
}


@pytest.mark.parametrize("finding", OTHER_SNAKEMAKES)
def test_no_stale_result_is_left_in_silence(root, study, quick_run, finding):
    study.content = study.content.toggled("edited", (2, 3))
    snakefile = study.write().folder / "Snakefile"
    snakefile.write_text(f'{OTHER_SNAKEMAKES[finding]}\ninclude: "{root}/Snakefile"\n')
    done = quick_run(study.folder, "tables", snakefile=snakefile)
    assert done.status == 2
    assert finding in done.said


@pytest.mark.parametrize(
    "option", [("--set-resources", "learn:mem_mb=1"), ("--set-threads", "learn=1")]
)
def test_a_rules_former_name_is_refused_with_its_new_one(study, quick_run, option):
    done = quick_run(study.folder, "tables", *option)
    assert done.status == 2
    assert "It is now called `train_embedder`" in done.said
