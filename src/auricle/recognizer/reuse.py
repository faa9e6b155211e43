"""Exported models as a run's inputs, for `start_from` and `teacher`."""

import shutil
from pathlib import Path

import pandas as pd

from auricle.data.subject_ids import quoted
from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.recognizer.card import CARD, model_checksum, read_card
from auricle.recognizer.trained_people import TRAINED_PEOPLE, TrainedPeople
from auricle.store.records import MODEL_CHECKSUM
from auricle.studies.audit import AuditedSet

_OTHERS = "add `other_people: true` to the recipe"


def import_model(folder: Path, out: Path) -> None:
    """Copy what a training needs of an exported folder into the store."""
    card, folders = read_card(folder)
    TrainedPeople.read(folder)  # which refuses a damaged list
    for place, source in folders.items():
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(source, out / place, ignore=hidden, copy_function=shutil.copyfile)
    for name in (CARD, TRAINED_PEOPLE) if card.lists_trained_people else (CARD,):
        shutil.copyfile(folder / name, out / name)
    write_json(out / MODEL_CHECKSUM, model_checksum(out))


def require_unseen_people(
    tested: AuditedSet, model: Path, name: str, *, other_people: bool
) -> list[str]:
    """Raise an error if an imported model was trained on a test set's people. Gives warnings."""
    require_unseen_images(tested.manifest, model, name, other_people=other_people)
    if other_people:
        return []
    trained, subjects = TrainedPeople.read(model), tested.manifest["subject"].unique()
    if known := trained.people_among(subjects, tested.people):
        raise AuricleError(
            f"{tested.name} is held out, but {name} was trained on its subjects {quoted(known)}. "
            f"Leave them out with `parts`. If they are other people with the same ids, {_OTHERS}."
        )
    if numbers := trained.numbers_among(subjects):
        return [
            f"{tested.name} is held out, but an exported model that a recipe builds on was trained "
            f"on subjects with the same numbers: {quoted(numbers)}. If they are the same people, "
            f"the figures are too good. If not, {_OTHERS}."
        ]
    return []


def require_unseen_images(
    tested: pd.DataFrame, model: Path, name: str, *, other_people: bool
) -> None:
    """Raise an error if an imported model was trained on these images, or can't say."""
    trained = TrainedPeople.read(model)
    if len(known := trained.images_among(tested)):
        raise AuricleError(
            f"{name} was trained on {len(known):,} of the images to test on, of the subjects "
            f"{quoted(known['subject'].unique())}, so the figures would be too good. Test on "
            "others, with `parts`."
        )
    if not (trained.is_whole or other_people):
        raise AuricleError(
            f"{name} doesn't say whom it was trained on, since it is or builds on an export of an "
            f"earlier release. Export it again. Or, if its people are none of those whom you test "
            f"and validate on, {_OTHERS}."
        )
