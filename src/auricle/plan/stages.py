"""The table of stages. A stage is one kind of job, with one rule and one folder in the store."""

from typing import NamedTuple


class Stage(NamedTuple):
    """What the rest of auricle needs to know of a stage. Keys hash its name, which can't change."""

    rule: str
    version: int = 1
    """Raise it when the stage's output changes, or a default that it reads does."""
    correction: int = 0
    """Raise it when the output changes for some inputs only. Stored jobs then run again under the
    same keys, and a model is trained again only if its images differ."""
    runs_network: bool = False
    trains: bool = False
    """Its result is also kept under a content id, so that the same work is never done twice."""
    follows_recipe: bool = False


STAGES = {
    "watch": Stage("watch"),
    "weights": Stage("download_weights"),
    "import_model": Stage("import_model"),
    "synthesize": Stage("synthesize"),
    # The corrections of the four that read images: those of 10 to 14 bits keep their contrast,
    # and rare formats are read.
    "index": Stage("index", correction=1),
    "decode": Stage("decode", correction=1),
    "adopt_pictures": Stage("import_images", correction=1),
    "adopt_annotations": Stage("import_annotations", correction=1),
    "adopt_embeddings": Stage("import_embeddings"),
    "clean": Stage("clean"),
    "members": Stage("subset"),
    "combine": Stage("combine"),
    "sample": Stage("sample"),
    "split": Stage("split"),
    "audit": Stage("audit"),
    "near_duplicates": Stage("near_duplicates"),
    # Tools and steps.
    "fit": Stage("fit", runs_network=True, trains=True),
    # Correction: from the second epoch on, the loss moves to the head that predicts.
    "fit_detector": Stage("fit_detector", correction=1, runs_network=True, trains=True),
    "fit_masker": Stage("fit_masker", runs_network=True, trains=True),
    "fit_inpainter": Stage("fit_inpainter", runs_network=True, trains=True),
    "annotate": Stage("annotate", runs_network=True),
    "detect": Stage("detect", runs_network=True),
    "segment": Stage("segment", runs_network=True),
    "mask": Stage("mask", runs_network=True),
    "transform": Stage("transform"),
    "inpaint": Stage("inpaint", runs_network=True),
    "hand_over": Stage("export_shard"),
    "own_step": Stage("own_step"),
    "take_back": Stage("import_step_output"),
    "join": Stage("join"),
    "carry": Stage("warp_true_masks"),
    "bare": Stage("select_unoccluded"),
    "grade": Stage("score_deocclusion"),
    # Identification.
    "identify": Stage("train_classifier", runs_network=True, trains=True, follows_recipe=True),
    "classify": Stage("classify", runs_network=True),
    "rank": Stage("score_identification"),
    # Correction: other libraries' networks are read at a layer that keeps the image's places.
    "gradcam": Stage("gradcam", correction=1, runs_network=True),
    "timing": Stage("timing", runs_network=True),
    # Verification.
    "teach": Stage("teach", runs_network=True),
    "learn": Stage("train_embedder", runs_network=True, trains=True, follows_recipe=True),
    "refine": Stage("refine", runs_network=True),
    "embed": Stage("embed", runs_network=True),
    "fuse": Stage("fuse"),
    # Correction: rank-1 is also given as a mean over many galleries.
    "verify": Stage("score_verification", correction=1),
    # Correction: its protocols and scores have pseudonyms.
    "analyse": Stage("analyse", correction=1),
    "explain": Stage("explain", runs_network=True),
    "pool": Stage("pool"),
    # Either study.
    "choose": Stage("choose"),
    "chosen": Stage("chosen"),
    "rescore": Stage("rescore", version=2),
    "cost": Stage("cost", runs_network=True),
}

# The names under which these inputs were first stored. Keys hash them, so they can't change.
STORED_ROLES = {
    ("index", "images"): "pictures",
    ("bare", "annotations"): "findings",
    ("fit_inpainter", "unoccluded"): "bare",
    ("fit_inpainter", "identity_network"): "judge",
}
