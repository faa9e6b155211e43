import asyncio
import logging

import pytest
import snakemake_executor_plugin_slurm as plugin

from auricle.engine.preemption import resubmit_preempted_jobs


@pytest.mark.parametrize("state", ["CANCELLED by 1000", "CANCELLED+", "CANCELLED"])
def test_a_cancelled_job_has_a_state_that_the_plugin_knows(state, monkeypatch, tmp_path):
    monkeypatch.setattr(plugin, "query_job_status", plugin.query_job_status)  # to have it put back
    monkeypatch.setattr(plugin.Executor, "report_job_error", plugin.Executor.report_job_error)
    resubmit_preempted_jobs()
    (answer := tmp_path / "sacct.txt").write_text(f"7|{state}\n8|RUNNING\n")
    states, _ = asyncio.run(plugin.query_job_status(f"cat {answer}", logging.getLogger()))
    assert states == {"7": "CANCELLED", "8": "RUNNING"}
