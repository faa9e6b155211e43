"""The table of stages. A stage is one kind of job, with one rule and one folder in the store."""

# Raise a stage's version when its output changes, or a default that it reads does.
STAGE_VERSIONS = {
    "watch": 1,
    "weights": 1,
    "synthesize": 1,
    "index": 1,
    "decode": 1,
    "clean": 1,
    "sample": 1,
    "fit": 1,
    "annotate": 1,
    "transform": 1,
    "join": 1,
    "split": 1,
    "identify": 1,
    "rank": 1,
    "gradcam": 1,
    "timing": 1,
    "members": 1,
    "audit": 1,
    "learn": 1,
    "refine": 1,
    "embed": 1,
    "fuse": 1,
    "verify": 1,
    "fit_detector": 1,
    "detect": 1,
    "segment": 1,
    "fit_masker": 1,
    "mask": 1,
    "carry": 1,
    "fit_inpainter": 1,
    "inpaint": 1,
    "bare": 1,
    "grade": 1,
    "hand_over": 1,
    "own_step": 1,
    "take_back": 1,
    "adopt_pictures": 1,
    "adopt_annotations": 1,
    "adopt_embeddings": 1,
    "classify": 1,
    "near_duplicates": 1,
    "rescore": 2,
    "choose": 1,
    "chosen": 1,
    "analyse": 1,
    "pool": 1,
    "cost": 1,
    "import_model": 1,
    "teach": 1,
    "combine": 1,
}

# Keys and job.json keep their first words for these parents.
STORED_ROLES = {
    ("index", "images"): "pictures",
    ("bare", "annotations"): "findings",
    ("fit_inpainter", "unoccluded"): "bare",
    ("fit_inpainter", "identity_network"): "judge",
}


# Raise a stage's number here when a correction changes its output for some inputs only. Its stored
# jobs then run again under the same keys, and a model is trained again only if its images differ.
CORRECTIONS: dict[str, int] = {
    # 1: images of 10 to 14 bits keep their contrast, and rare formats are read.
    "index": 1,
    "decode": 1,
    "adopt_pictures": 1,
    "adopt_annotations": 1,
    # 1: other libraries' networks are read at a layer that keeps the image's places.
    "gradcam": 1,
    "verify": 1,  # 1: rank-1 is also given as a mean over many galleries
    "analyse": 1,  # 1: its protocols and scores have pseudonyms
    "fit_detector": 1,  # 1: from the second epoch on, the loss moves to the head that predicts
}

RECOGNIZER_STAGES = ("identify", "learn")  # which follow a recipe
# Their results are also kept under a content id, so that the same work is never done twice.
TRAINING_STAGES = (*RECOGNIZER_STAGES, "fit", "fit_detector", "fit_masker", "fit_inpainter")

MODEL_CHECKSUM = "checksum.json"  # in an `import_model` job: of all that decides its embeddings
