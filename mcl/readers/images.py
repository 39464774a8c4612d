"""From a folder of images, one subfolder per class, to a table of features."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from tqdm import tqdm

from mcl._base import check_range
from mcl.features import haralick, local_linear, radial_shape
from mcl.features.grey import as_pixels, to_grey
from mcl.features.shape import SHAPE_NAMES
from mcl.features.texture import HARALICK_NAMES, LOCAL_LINEAR_NAMES

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
MAX_PIXELS = 50_000_000
DEFAULT_CROP = 0.5


def _visible(path: Path) -> bool:
    return not path.name.startswith((".", "__MACOSX"))


def list_images(folder: str | Path) -> dict[str, list[Path]]:
    """Find each class's images, at any depth below its subfolder."""
    if not Path(folder).is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    classes = {
        subfolder.name: sorted(
            path
            for path in subfolder.rglob("*")
            if path.suffix.lower() in SUFFIXES
            and all(_visible(Path(part)) for part in path.relative_to(subfolder).parts)
        )
        for subfolder in sorted(Path(folder).iterdir())
        if subfolder.is_dir() and _visible(subfolder)
    }
    if not any(classes.values()):
        raise ValueError(f"{folder} needs one subfolder of PNG, JPEG, TIFF or BMP files per class.")
    return classes


def _open(path: Path) -> Image.Image:
    """Open an image by its header alone, and refuse it if it is too large or a stack."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path)
    except Image.DecompressionBombError:
        image = None
    except OSError as error:
        raise ValueError(f"Cannot read the image {path}: {error}") from None
    if image is None or image.width * image.height > MAX_PIXELS:
        problem = f"is over the limit of {MAX_PIXELS // 10**6} megapixels"
    elif image.format == "TIFF" and getattr(image, "n_frames", 1) > 1:
        problem = "holds several pages; save the one to use as a file of its own"
    else:
        return image
    if image is not None:
        image.close()
    raise ValueError(f"The image {path} {problem}.")


def _describe(path: Path, crop: float) -> list[float]:
    with _open(path) as image:
        try:
            pixels = as_pixels(ImageOps.exif_transpose(image))
            top, left = (round(side * (1 - crop) / 2) for side in pixels.shape[:2])
            grey = to_grey(pixels[top : -top or None, left : -left or None]) / 255
            values = np.concatenate([haralick(grey), local_linear(grey), radial_shape(grey)])
        except (OSError, SyntaxError, ValueError) as error:
            raise ValueError(f"Cannot use the image {path}: {error}") from None
    return [float(f"{value:.5g}") for value in values]


def image_features(folder: str | Path, *, crop: float = DEFAULT_CROP) -> pd.DataFrame:
    """Compute the features of every image in `folder`, which has one subfolder per class.

    Parameters
    ----------
    folder : path
        PNG, JPEG, TIFF and BMP files of up to 50 megapixels are read; other files are passed over.
    crop : float, default=0.5
        The central share of each side that is used.

    Returns
    -------
    DataFrame
        `taxon`, `file`, then the 20 Haralick, 9 local linear and 48 shape features, to five
        significant digits.
    """
    check_range("crop", crop, 0.01, 1)
    files = [(taxon, path) for taxon, paths in list_images(folder).items() for path in paths]
    for _, path in files:
        _open(path).close()
    rows = [
        [taxon, path.relative_to(Path(folder, taxon)).as_posix(), *_describe(path, crop)]
        for taxon, path in tqdm(files, desc="images", leave=False, delay=1, mininterval=0.5)
    ]
    names = ["taxon", "file", *HARALICK_NAMES, *LOCAL_LINEAR_NAMES, *SHAPE_NAMES]
    return pd.DataFrame(rows, columns=names)
