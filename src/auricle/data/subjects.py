"""What a dataset's subjects allow, in words for its owner."""

from collections.abc import Iterable, Iterator

import pandas as pd

from auricle.data.spelling import folded

_SHOWN = 5


def why_no_study(images: pd.DataFrame) -> str | None:
    """Why these images allow no study at all, or None if they allow one."""
    counts = images["subject"].value_counts()
    if len(counts) == 1:
        return (
            f"There is only one subject, '{counts.index[0]}', and recognition needs at least two "
            "to tell apart. Add others, or check that the layout finds the subjects where they are."
        )
    if counts.max() == 1:
        return (
            "Every subject has only one image, and recognition needs a second to compare it "
            "with. Add more, or check that the layout finds the subjects where they are."
        )
    return None


def subject_warnings(images: pd.DataFrame) -> Iterator[str]:
    """Warn of subjects that take only a limited part in a study, or may be one person."""
    counts = images["subject"].value_counts().sort_index()
    if 0 < len(single := counts.index[counts == 1]) < len(counts):
        yield (
            f"Subjects with only one image: {_some(single)}. Identification trains on them but "
            "can't test them, and in verification they form only impostor pairs."
        )
    for _, alike in counts.groupby(counts.index.map(folded)):
        if len(alike) > 1:
            yield (
                f"The subjects {_some(alike.index)} count as different people. "
                "If they are one, spell them alike."
            )


def _some(subjects: Iterable[str]) -> str:
    quoted = [f"'{subject}'" for subject in subjects]
    more = f" and {len(quoted) - _SHOWN:,} more" if len(quoted) > _SHOWN else ""
    return ", ".join(quoted[:_SHOWN]) + more
