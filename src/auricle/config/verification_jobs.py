"""The jobs of a verification experiment."""

from dataclasses import dataclass
from itertools import product

from auricle.config.cells import Cell, Work
from auricle.config.datasets import split_reference
from auricle.config.experiments import Member, Verification
from auricle.config.image_jobs import ImageJobs
from auricle.config.jobs import Job, lineage


def verification_work(jobs: ImageJobs, name: str, experiment: Verification) -> Work:
    planner, grid = _Planner(jobs, experiment), experiment.grid
    work = Work()
    for trained_on, recipe, model, seed in product(
        grid.condition, grid.recipe, grid.model, experiment.seeds
    ):
        member = Member(model=model, recipe=recipe)
        embedder = planner.learn(trained_on, member, seed)
        for dataset, condition, protocol in product(
            experiment.test, experiment.test_conditions or [trained_on], experiment.protocols
        ):
            cell = Cell(
                experiment=name,
                study=experiment.study,
                train_dataset=experiment.train,
                train_condition=trained_on,
                dataset=dataset,
                condition=condition,
                model=model,
                recipe=recipe,
                protocol=protocol,
                seed=seed,
                members=(member,),
                job=planner.verify(embedder, dataset, condition, protocol),
            )
            work.cells.append(cell)
    return work


@dataclass(frozen=True)
class _Planner:
    jobs: ImageJobs
    experiment: Verification

    def learn(self, condition: str, member: Member, seed: int) -> Job:
        reference = self.experiment.train
        recipe = self.jobs.config.recipes[member.recipe].on(split_reference(reference)[0])
        images = self._images(reference, condition)
        parents = {"images": images, "members": self.jobs.members(reference)}
        if recipe.classes == "ear" and recipe.strategy != "frozen":
            parents |= self._sides(reference)
        if recipe.pretrained:
            parents["weights"] = self.jobs.model_weights(member.model)
        return Job(
            "learn",
            f"{images.name}-{member.model}-{recipe.strategy}-seed{seed}",
            {"model": member.model, "recipe": recipe, "seed": seed},
            parents,
        )

    def verify(self, embedder: Job, reference: str, condition: str, protocol: str) -> Job:
        members, validation = self.jobs.members(reference), self.experiment.validation
        name = f"{embedder.name}-on-{reference}"
        inputs = {"images": self._images(reference, condition), "members": members}
        parents = {"embeddings": Job("embed", name, parents={"model": embedder, **inputs})}
        parents["members"] = members
        is_test = reference != validation
        breakdowns = sorted(self.experiment.breakdowns) if is_test else []
        if protocol == "ear" or "side" in breakdowns:
            parents |= self._sides(reference)
        if validation and is_test:
            parents["calibration"] = self.verify(embedder, validation, condition, protocol)
        parents["audit"] = self._audit(members, list(parents.values()))
        settings = {"protocol": protocol, "breakdowns": breakdowns}
        return Job("verify", f"{name}-{protocol}", settings, parents)

    def _audit(self, tested: Job, sources: list[Job]) -> Job:
        """Check the test subjects against all that a model, tool or threshold was fitted on."""
        seen = {}
        for job in lineage(sources):
            if job.stage == "sample":
                seen[job.key] = job
            elif job.stage in ("learn", "verify"):
                (members,) = job.parents_as("members")
                seen[members.key] = members
        parents: dict[str, Job | list[Job]] = {"seen": [seen[key] for key in sorted(seen)]}
        return Job("audit", tested.name, parents=parents | {"tested": tested})

    def _images(self, reference: str, condition: str) -> Job:
        return self.jobs.images(split_reference(reference)[0], condition)

    def _sides(self, reference: str) -> dict[str, Job]:
        if (tool := self.experiment.sides) is None:
            return {}
        return {"sides": self.jobs.annotations_of(tool, split_reference(reference)[0])}
