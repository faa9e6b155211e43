"""Loading a transformers model from a local folder, whole or not at all."""

from pathlib import Path
from typing import Any

from transformers.utils import logging

from auricle.models.linear import with_fast_linears
from auricle.models.weights_io import misfit, require_none_missing


def from_folder(model_class: Any, folder: Path) -> Any:
    """Load a transformers model for inference. Weights that lack a tensor are an error."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, notes = model_class.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, RuntimeError, ValueError) as error:
        raise misfit(folder, str(error)[:200]) from None
    require_none_missing(notes["missing_keys"], folder)
    return with_fast_linears(model).eval()
