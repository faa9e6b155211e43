"""Ending the wait for a SLURM job that was preempted or cancelled.

Snakemake's SLURM plugin leaves a preempted job to SLURM, and waits for ever on a cluster that
doesn't put it back in the queue. Nor does it know `CANCELLED by 1000`, which `sacct` says.
"""

import subprocess
from typing import Any

from auricle.engine.patching import require

_RETRY = "SLURM preempted job {}, so it is submitted again. That uses none of its retries."


def resubmit_preempted_jobs() -> None:
    """Make the plugin treat a job that stays preempted as a failure that is always retried."""
    import snakemake_executor_plugin_slurm as plugin

    require(plugin, "query_job_status")
    require(plugin.Executor, "report_job_error")
    query, report = plugin.query_job_status, plugin.Executor.report_job_error
    seen: set[str] = set()
    given_up: set[str] = set()

    async def query_job_status(command: str, logger: Any) -> tuple[Any, Any]:
        states, seconds = await query(command, logger)
        if states is None:
            return states, seconds
        states = {job: state.partition(" ")[0].rstrip("+") for job, state in states.items()}
        # A job that SLURM requeues passes through this state, so once is not enough.
        preempted = {job for job, state in states.items() if state == "PREEMPTED"}
        for job in sorted(preempted & seen - given_up):
            subprocess.run(["scancel", job], capture_output=True)  # so that it never runs twice
            logger.warning(_RETRY.format(job))
            given_up.add(job)
        seen.clear()
        seen.update(preempted)
        waiting = dict.fromkeys(preempted, "PENDING")
        return states | waiting | dict.fromkeys(given_up, "CANCELLED"), seconds

    def report_job_error(self: Any, submitted: Any, *rest: Any, **options: Any) -> None:
        if submitted.external_jobid in given_up:
            submitted.job.attempt -= 1
        report(self, submitted, *rest, **options)

    plugin.query_job_status = query_job_status
    plugin.Executor.report_job_error = report_job_error
