"""Whatever has happened to a project, its figures are those of a run from an empty store, and no
model is trained twice. Set AURICLE_OPERATIONS for a longer history."""

import os
import random
import shutil
from collections import Counter
from dataclasses import replace

from quick_runs import KILLED
from tiny_study import Study

OPERATIONS = int(os.environ.get("AURICLE_OPERATIONS", 10))
RENAMES = 70  # about as many as a whole run has
# A test image of both studies, a training image of both, and one that only verification trains on.
CHANGES = [
    ("edited", (2, 3)),
    ("removed", (4, 2)),
    ("relabelled", (6, 3)),
    ("edited", (1, 0)),
    ("removed", (3, 3)),
]


class History:
    def __init__(self, run, home):
        self.run, self.home, self.random = run, home, random.Random(0)
        self.study, self.places = Study(home / "0").write(), 0
        self.references, self.seen, self.counts = {}, set(), Counter()

    def step(self):
        operations = [self.edit] * 4 + [self.kill] * 3 + [self.fail, self.typo, self.hide_data]
        operations += [self.edit_code, self.edit_recipe, self.rename, self.move_data]
        operations += [self.copy_project, self.touch_all, self.damage]
        operation = self.random.choice(operations)
        self.counts[operation.__name__] += 1
        operation()
        self.check()

    def check(self):
        done = self.attempt()
        assert done.status == 0, done.said[-3000:]
        content = self.study.content
        if content not in self.references:
            fresh = Study(self.home / "fresh", content).write()
            assert self.run(fresh.folder, "tables").status == 0
            self.references[content] = fresh.figures()
            shutil.rmtree(fresh.folder)
        assert self.study.figures() == self.references[content]

    def attempt(self, **mishap):
        done = self.run(self.study.folder, "tables", **mishap)
        for content_id in done.trained:
            stage = content_id.partition("-")[0]
            inputs = stage, self.study.content.trainings()[stage]
            assert inputs not in self.seen, done.said[-3000:]
            self.seen.add(inputs)
        return done

    def change(self, content):
        self.study.content = content
        self.study.write()

    def edit(self):
        self.change(self.study.content.toggled(*self.random.choice(CHANGES)))

    def edit_code(self):
        self.change(replace(self.study.content, gain=3 - self.study.content.gain))

    def edit_recipe(self):
        self.change(replace(self.study.content, epochs=3 - self.study.content.epochs))

    def interrupted(self, **mishap):
        """An edit whose run doesn't finish, which the user may then take back or add to."""
        before = self.study.content
        self.random.choice([self.edit, self.edit, self.edit_code])()
        status = self.attempt(**mishap).status
        self.counts["cut short"] += status != 0
        self.random.choice([lambda: self.change(before), self.edit, lambda: None])()
        return status

    def kill(self):
        just_before_or_after = self.random.choice([1, -1])
        at = self.random.randint(1, RENAMES) * just_before_or_after
        assert self.interrupted(die_at=at) in (0, KILLED)

    def fail(self):
        self.interrupted(fail_at=self.random.randint(1, RENAMES))

    def typo(self):
        with (self.study.folder / self.study.data / "manifest.csv").open("a") as manifest:
            manifest.write("\nnobody.bmp,,test")
        assert self.attempt().status == 2
        self.edit()

    def hide_data(self):
        data = self.study.folder / self.study.data
        data.rename(self.home / "hidden")
        assert self.attempt().status == 2
        (self.home / "hidden").rename(data)

    def rename(self):
        self.study.dataset = self.random.choice(["ears", "lobes"])
        self.study.part = self.random.choice(["train", "known"])
        self.study.write()

    def move_data(self):
        old, self.study.data = (
            self.study.data,
            {"images": "moved", "moved": "images"}[self.study.data],
        )
        (self.study.folder / old).rename(self.study.folder / self.study.data)
        self.study.write()

    def copy_project(self):
        self.places += 1
        old, self.study.folder = self.study.folder, self.home / str(self.places)
        shutil.copytree(old, self.study.folder, copy_function=shutil.copy)
        shutil.rmtree(old)

    def touch_all(self):
        for path in sorted(self.study.folder.rglob("*")):
            os.utime(path, (time := self.random.randint(10**9, 17 * 10**8), time))

    def damage(self):
        """Anything but a model, which would rightly be trained again."""
        stages = ("index", "clean", "members", "split", "embed", "verify", "rank")
        files = sorted(f for s in stages for f in self.study.folder.glob(f"results/store/{s}/*/*"))
        file = self.random.choice([each for each in files if each.stat().st_size])
        os.truncate(file, file.stat().st_size // 2)


def test_after_any_history_the_figures_are_right_and_nothing_is_trained_twice(quick_run, tmp_path):
    history = History(quick_run, tmp_path)
    history.check()
    for _ in range(OPERATIONS):
        history.step()
    print(dict(history.counts), len(history.references), "contents,", len(history.seen), "models")
    assert len({str(figures) for figures in history.references.values()}) > 1
