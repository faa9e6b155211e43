"""The jobs of a verification experiment."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from auricle.config.datasets import split_reference
from auricle.config.experiments import Member
from auricle.config.studies import Verification
from auricle.plan.analysis import analysis, folds_of, pooled
from auricle.plan.choices import choice, chosen, is_whole, rivals
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job
from auricle.plan.leaks import fitted_on, people_audits, require_other_identity_networks
from auricle.plan.results import ExperimentJobs, Result
from auricle.plan.systems import Embedder, System, embedder_of, systems

ACCESSORY_FOUND = "accessory_found"
_NO_JOB = Job("verify", "")  # for a result that is only asked whether it is selected


def verification_jobs(jobs: ImageJobs, name: str, experiment: Verification) -> ExperimentJobs:
    """A result for each system, test set and protocol, and each system's on the validation set."""
    if experiment.folds:
        return _cross_validation(jobs, name, experiment)
    planned, only = ExperimentJobs(), jobs.config.only

    def result_of(system: System, reference: str, protocol: str) -> Result:
        job = _verify(jobs, experiment, system, reference, protocol)
        result = system.result(jobs.config, name, reference, protocol, job)
        return replace(result, checks=tuple(people_audits(job)))

    def selected_tests(system: System) -> list[str]:
        results = (system.result(jobs.config, name, test, "", _NO_JOB) for test in experiment.test)
        return [result.dataset for result in results if result.is_among(only)]

    every = list(systems(jobs, experiment))
    for system, protocol in product(filter(selected_tests, every), experiment.protocols):
        if experiment.validation:
            planned.validations.append(result_of(system, experiment.validation, protocol))
    if experiment.choose:
        others = [each for each in every if len(each.members) > 1 or not each.embedders[0].job]
        every = [*_chosen_systems(jobs, experiment), *others]
    for system in every:
        for test, protocol in product(selected_tests(system), experiment.protocols):
            result = result_of(system, test, protocol)
            planned.results.append(replace(result, analysis=analysis(jobs, experiment, result)))
    return planned


def _cross_validation(jobs: ImageJobs, name: str, experiment: Verification) -> ExperimentJobs:
    """Each fold's results, and each system's mean over them."""
    folds = [verification_jobs(jobs, name, each) for each in folds_of(experiment)]
    means = [
        pooled(experiment.train[0], each) for each in zip(*(f.results for f in folds), strict=True)
    ]
    results = [replace(result, is_fold=True) for fold in folds for result in fold.results]
    return ExperimentJobs(means + results, validations=[v for f in folds for v in f.validations])


def _chosen_systems(jobs: ImageJobs, experiment: Verification) -> Iterator[System]:
    """For each choice whose candidates are all selected, its winner under each seed."""
    assert experiment.validation is not None
    validation, protocol = experiment.validation, experiment.protocols[0]

    def validated(condition: str, member: Member, seed: int) -> Job:
        system = System.alone(embedder_of(jobs, experiment, member, condition, seed), condition)
        return _verify(jobs, experiment, system, validation, protocol)

    for condition, members in product(experiment.grid.condition, rivals(experiment)):
        if not is_whole(jobs.config.only, members, experiment.seeds):
            continue
        made = choice(experiment, members, experiment.seeds, partial(validated, condition))
        for seed in experiment.seeds:
            found = tuple(embedder_of(jobs, experiment, m, condition, seed) for m in members)
            job = chosen(made, [each.job for each in found if each.job], seed)
            winner = replace(found[0], job=job, choice=made, candidates=found)
            for tested_in in experiment.test_conditions or [condition]:
                yield System.alone(winner, tested_in)


def _calibration(jobs: ImageJobs, experiment: Verification, system: System, protocol: str) -> Job:
    assert experiment.validation is not None
    embedder, tested_in, _ = system.members[0]
    alone = [System.alone(each, tested_in) for each in embedder.candidates] or [system]
    scored = [_verify(jobs, experiment, each, experiment.validation, protocol) for each in alone]
    return chosen(embedder.choice, scored, system.seed) if embedder.choice else scored[0]


def audit(tested: Job, scoring: list[Embedder], sources: list[Job]) -> Job:
    """Check the test subjects against all that a model, tool or threshold was fitted on."""
    require_other_identity_networks(sources, [each.job for each in scoring if each.job])
    return Job("audit", tested.name, parents={"seen": fitted_on(sources), "tested": tested})


def _verify(
    jobs: ImageJobs, experiment: Verification, system: System, reference: str, protocol: str
) -> Job:
    dataset, members = split_reference(reference)[0], jobs.members(reference)
    embeddings = system.embed(jobs, reference)
    name, parents = embeddings.name, {"embeddings": embeddings, "members": members}
    is_test = reference != experiment.validation
    breakdowns = sorted(experiment.breakdowns) if is_test else []
    if experiment.sides and (protocol == "ear" or "side" in breakdowns):
        parents["sides"] = jobs.annotations_of(experiment.sides, dataset)
    if is_test and (accessories := _accessories(jobs, experiment, dataset)):
        parents["accessories"] = accessories
        breakdowns = sorted({*breakdowns, ACCESSORY_FOUND})
    if is_test and experiment.validation:
        parents["calibration"] = _calibration(jobs, experiment, system, protocol)
    parents["audit"] = audit(members, system.embedders, list(parents.values()))
    return Job(
        "verify", f"{name}-{protocol}", {"protocol": protocol, "breakdowns": breakdowns}, parents
    )


def _accessories(jobs: ImageJobs, experiment: Verification, dataset: str) -> Job | None:
    """The masks of the first condition that restores, so that all conditions share the groups."""
    conditions = experiment.test_conditions or experiment.grid.condition
    conditions = conditions + [m.condition for m in experiment.all_ensemble_members if m.condition]
    return next(filter(None, (jobs.restoring(dataset, each) for each in conditions)), None)
