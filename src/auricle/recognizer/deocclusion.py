"""Removing accessories from one image, or from a folder of them."""

import shutil
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.layouts.listing import MASKS, SHEET, root_of
from auricle.hardware import take_device
from auricle.recognizer.before_and_after import before_and_after
from auricle.recognizer.chain import Chain, Folders
from auricle.recognizer.deocclusion_chains import Detector, Inpainter, pretrained_chain, weights_of
from auricle.recognizer.inputs import ImageInput, as_pixels
from auricle.recognizer.preparing import Writer, private_copy, write_prepared
from auricle.steps.interface import FILLED
from auricle.tools.masks import Mask
from auricle.written import OutputFolder

if TYPE_CHECKING:
    from auricle.recognizer.preparer import Preparer

_ON_THE_SHEET = 48


def deocclude(
    image: ImageInput,
    *,
    detector: Detector = "owlvit",
    inpainter: Inpainter = "opencv",
    threshold: float | None = None,
    device: str = "auto",
) -> Pixels:
    """An image without its earrings and earphones, as RGB bytes at its own size.

    It takes a path, a PIL image, an array or a tensor. The first call downloads and loads the
    networks.
    """
    pixels = as_pixels(image)
    chain = pretrained_chain(detector, inpainter, threshold)
    return _preparer(chain.model_dump_json(by_alias=True), device)([{}], [pixels])[0][1].copy()


@lru_cache(maxsize=1)
def _preparer(settings: str, device: str) -> "Preparer":
    from auricle.recognizer.preparer import Preparer

    chain = Chain.model_validate_json(settings)
    return Preparer(chain, weights_of(chain), take_device(device, None))


def deocclude_files(
    chain: Chain, fetch: Callable[[], Folders], images: Path, out: Path, device: str
) -> pd.DataFrame:
    """Write the cleaned images, their masks, a sheet and prepared.csv, whose table it gives."""
    table = write_prepared(chain, fetch, images, out, device, _Writer())
    written = table.dropna(subset="output")
    shown = written.sort_values("accessory_fraction", ascending=False).head(_ON_THE_SHEET)
    sources = [root_of(images) / path for path in shown["path"]]
    rows = zip(sources, shown["output"], shown["restoration"], strict=True)
    sheet = before_and_after(
        (f"{source.name}: {outcome}", source, out / output, out / _mask_name(output))
        for source, output, outcome in rows
    )
    with private_copy(OutputFolder(out), SHEET, sources) as file:
        sheet.save(file, "PNG")
    return table


class _Writer(Writer):
    """Writes a changed image as a PNG, copies any other file as it is, and adds their masks."""

    other_files = (SHEET,)

    def names(self, source: Path, name: str) -> list[str]:
        return [name, _copy_name(source, name), _mask_name(name)]

    def write(
        self, folder: OutputFolder, source: Path, name: str, found: Row, pixels: Pixels
    ) -> str:
        mask, copy = found[FILLED], _copy_name(source, name)
        with private_copy(folder, _mask_name(name), [source]) as file:
            Image.fromarray(mask.astype(np.uint8) * 255).save(file, "PNG")
        output, other = (name, copy) if mask.any() else (copy, name)
        with private_copy(folder, output, [source]) as file:
            if mask.any():
                _like_its_source(source, pixels, mask).save(file, "PNG")
            else:
                shutil.copyfile(source, file)
        if other != output:  # from a run with other options
            folder.remove(other)
        return output


def _like_its_source(source: Path, pixels: Pixels, mask: Mask) -> Image.Image:
    """The cleaned image, still grey or transparent if it was, and with its colour profile."""
    cleaned = Image.fromarray(pixels)
    try:
        with Image.open(source) as opened:
            original = ImageOps.exif_transpose(opened)
    except OSError:  # a variant that only OpenCV reads
        return cleaned
    if original.mode == "P" and original.has_transparency_data:
        original = original.convert("RGBA")
    if original.mode in ("L", "LA", "RGBA") and original.size == cleaned.size:
        original.paste(cleaned.convert(original.mode), mask=Image.fromarray(mask))
        cleaned = original
    profile = original.info.get("icc_profile") if original.mode == cleaned.mode else None
    cleaned.info = {"icc_profile": profile}
    return cleaned


def _copy_name(source: Path, name: str) -> str:
    return name.removesuffix(".png") + source.suffix


def _mask_name(output: str) -> str:
    return f"{MASKS}/{Path(output).with_suffix('.png').as_posix()}"
