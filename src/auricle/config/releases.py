"""The published datasets: their counts, and how to get them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Release:
    """A published dataset: its title, its published counts, and where to get it."""

    title: str
    images: int
    subjects: int
    access: str
    downloads: dict[str, str | None] = field(default_factory=dict)  # address: sha256, if known
    people: str | None = None  # the release whose subjects it has, if that is another


_AMI = "https://webctim.ulpgc.es/research_works/ami_ear_database"
_EARVN = (
    "https://data.mendeley.com/public-files/datasets/yws3v3mwx3/files/"
    "e47d0c62-1d22-42a0-a70a-2013ede1373a/file_downloaded"
)
_ASK_AUTHORS = "Ask its authors for a copy"

RELEASES = {
    "ami": Release(
        "AMI",
        700,
        100,
        f"Download subset-1.zip to subset-4.zip from {_AMI}",
        {f"{_AMI}/subset-{number}.zip": None for number in (1, 2, 3, 4)},
    ),
    "earvn": Release(
        "EarVN1.0",
        28_412,
        164,
        "Download it from Mendeley Data (doi 10.17632/yws3v3mwx3.4)",
        {_EARVN: "f1675a810edb6876366c56743a0d86d62417a2abc761f743550200b112cb01de"},
    ),
    "awe": Release("AWE", 1_000, 100, "Request it with the signed form on its publisher's page"),
    "uerc": Release("UERC2023", 248_655, 1_310, "Request it from the challenge's organisers"),
    "opib": Release("OPIB", 907, 152, _ASK_AUTHORS),
    "wput": Release("WPUT", 2_071, 501, _ASK_AUTHORS),
    # The ensembles paper's copy, of which cleaning should leave 1,960.
    "wput_3348": Release("WPUT", 3_348, 474, _ASK_AUTHORS, people="wput"),
}


def has_typed_ids(layout: str) -> bool:
    """Whether a user wrote the subjects' ids. The other layouts give published or made-up ones."""
    return layout != "synthetic" and layout not in RELEASES
