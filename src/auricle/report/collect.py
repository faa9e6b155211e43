"""Reading a run's findings from the store, once."""

from auricle.plan import Plan
from auricle.report import frames
from auricle.report.comparisons import comparisons_frame
from auricle.report.findings import Findings, analysed
from auricle.report.learning_curves import curves_frame
from auricle.report.occlusion import occlusion_frame
from auricle.report.outcomes import with_outcomes
from auricle.report.scores import scores_frame
from auricle.report.seed_groups import seed_groups_of


def collect(plan: Plan) -> Findings:
    """The findings of a plan whose jobs are all done."""
    plan = with_outcomes(plan)
    scores, validation_scores = scores_frame(plan.results), scores_frame(plan.validations)
    tested = seed_groups_of(plan, plan.results, scores)
    return Findings(
        plan=plan,
        tested=tested,
        validations=seed_groups_of(plan, plan.validations, validation_scores),
        metrics=frames.metrics_frame(plan, scores, validation_scores),
        breakdowns=frames.breakdowns_frame(plan, scores),
        comparisons=comparisons_frame(plan, [group for group in tested if not group.first.is_fold]),
        costs=frames.costs_frame(plan, tested),
        curves=curves_frame(plan),
        errors=frames.errors_frame(plan, analysed(tested, "errors")),
        fairness=frames.fairness_frame(plan, analysed(tested, "fairness")),
        occlusion=occlusion_frame(plan),
    )
