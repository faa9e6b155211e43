"""Taking subjects' names and local paths out of the page, the tables and run.json."""

import re
from functools import cached_property
from typing import Any

import pandas as pd

from auricle.config import Config
from auricle.config.datasets import split_reference
from auricle.config.local_paths import without_names
from auricle.data.ingest import read_dropped
from auricle.data.pseudonyms import PSEUDONYMS, Pseudonyms
from auricle.data.spreadsheets import write_csv
from auricle.data.subject_ids import is_name
from auricle.files import atomic
from auricle.plan import sources
from auricle.plan.jobs import Job, plain
from auricle.plan.typed_jobs import WatchJob

_COPY = re.compile(r"(.*?duplicate of )(.*?)(?:(, which is under subject )(.*))?", re.DOTALL)


class Redaction:
    """A run's pseudonyms. The numbers of a published dataset's subjects need none."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.pseudonyms = Pseudonyms()

    def subject(self, reference: str, name: str) -> str:
        """A subject of a dataset, or of a part of one."""
        return self.pseudonyms.of("person", name) if self._is_typed(reference) else name

    def image(self, reference: str, image_id: str) -> str:
        """An image's id, which is its path unless the dataset is a published one."""
        return self.pseudonyms.of("file", image_id) if self._is_typed(reference) else image_id

    def group(self, reference: str, attribute: str, group: str) -> str:
        """A value of a manifest's column, which may be a subject's name."""
        is_subject = attribute == "subject" or (is_name(str(group)) and group in self._subjects)
        return self.subject(reference, group) if is_subject else group

    def reason(self, dataset: str, reason: str) -> str:
        """Why a file was dropped."""
        if not (copy := _COPY.fullmatch(reason)):
            return "unreadable" if "/" in reason else reason
        owner = copy[3] + self.subject(dataset, copy[4]) if copy[3] else ""
        return copy[1] + self.image(dataset, copy[2]) + owner

    def text(self, text: str) -> str:
        """A warning, which may name subjects and the images that lie under two of them."""
        kinds = {name: "person" for name in self._subjects if name in text}
        kinds |= {name: "file" for name in self._disputed_images if name in text}
        if not kinds:
            return text
        # Quoted or after the word, since an id such as `2` or `a` may also be part of the sentence.
        patterns = [
            re.escape(name)
            if kinds[name] == "file"
            else rf"(?:(?<=')|(?<=subject )){re.escape(name)}(?=['.)])"
            for name in sorted(kinds, key=len, reverse=True)
        ]
        return re.sub("|".join(patterns), lambda m: self.pseudonyms.of(kinds[m[0]], m[0]), text)

    def settings(self, settings: Any) -> Any:
        """A job's settings or a part of the config, as JSON data."""
        return plain(without_names(settings, self._stand_in))

    def config(self, *, only_given: bool = False) -> dict[str, Any]:
        """The whole config, or the settings that the user gave."""
        given = self._config.model_dump(by_alias=True, exclude_unset=only_given)
        return dict(without_names(given, self._stand_in))

    def job_name(self, job: Job) -> str:
        """A job that watches or copies a user's file is named after it."""
        is_watched = isinstance(job, WatchJob) and not job.files.module
        is_local = is_watched or (job.stage == "weights" and job.parents)
        return self.pseudonyms.of("file", job.name) if is_local else job.name

    def write_key(self, run: str) -> None:
        """Tell the owner, in the store, which subject or path each pseudonym stands for."""
        self.config()
        for name in sorted(self._subjects):
            self.pseudonyms.of("person", name)
        table = pd.DataFrame(self.pseudonyms.given.items(), columns=["pseudonym", "name"])
        with atomic(PSEUDONYMS / f"{run}.csv") as partial:
            write_csv(table, partial)

    def _stand_in(self, kind: str, text: str) -> str:
        is_published = kind == "person" and not is_name(text) and text not in self._subjects
        return text if is_published else self.pseudonyms.of(kind, text)

    def _is_typed(self, reference: str) -> bool:
        return self._config.datasets[split_reference(reference)[0]].has_typed_ids

    @cached_property
    def _cleaned(self) -> list[Job]:
        jobs = (
            sources.raw(self._config, name)
            for name in filter(self._is_typed, self._config.datasets)
        )
        return [job for job in jobs if job.path.exists()]

    @cached_property
    def _subjects(self) -> set[str]:
        files = [job.input("index") / "files.parquet" for job in self._cleaned]
        tables = (pd.read_parquet(file, columns=["subject"]) for file in files if file.exists())
        return {name for table in tables for name in table["subject"].unique()}

    @cached_property
    def _disputed_images(self) -> set[str]:
        names = set()
        for dropped in (read_dropped(job.path) for job in self._cleaned):
            for row in dropped[dropped["two_subjects"] == "True"].itertuples():
                if copy := _COPY.fullmatch(str(row.reason)):
                    names |= {str(row.id), copy[2]}
        return names
