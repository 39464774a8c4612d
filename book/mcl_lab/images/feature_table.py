"""The table of features that `mcl features` writes."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mcl_lab.images.describe import describe
from mcl_lab.images.feature_sets import GREY
from mcl_lab.images.image_file import ImageReading
from mcl_lab.images.image_folder import ImageFile, Listing, list_folder, note
from mcl_lab.images.pictures import one_of_each

DEFAULT_CROP = 0.5  # suits a small object in a wide frame, as in the stand-in pollen


def require_classes(listing: Listing) -> None:
    if not any(image.label for image in listing.images):
        raise ValueError(
            f"{listing.folder} needs one subfolder of PNG, JPEG, TIFF or BMP files "
            "per class."
        )


def _taxon_and_file(image: ImageFile) -> tuple[str, str]:
    """Return the image's class or else its folder, and the rest of its name."""
    parts = image.name.split("/")
    taxon = image.label or parts[0]
    parts.remove(taxon)
    return taxon, "/".join(parts)


def image_features(
    folder: str | Path,
    *,
    crop: float = DEFAULT_CROP,
    features: Sequence[str] = GREY,
    white: float | None = None,
) -> pd.DataFrame:
    """Compute the features of each image in a folder with one subfolder per class.

    A warning names whatever is left out, and files that show the same picture.

    Parameters
    ----------
    folder : path
        PNG, JPEG, TIFF and BMP files of up to 50 megapixels are read, and TIFF focus
        stacks.
    crop : float, default=0.5
        The central share of each side that is used.
    features : list of str, default=("haralick", "local_linear", "shape")
        Sets of 20, 9 and 48 columns. There are also "colour" with 18 and "size" with 2.
    white : float, default=None
        The value of white in files with more than 8 bits, such as 4095 for a 12-bit
        camera.

    Returns
    -------
    DataFrame
        `taxon`, `file`, then the features, to five significant digits.
    """
    found = list_folder(folder)
    loose = [name for name in found.names() if "/" not in name]
    in_subfolders = [image for image in found.images if "/" in image.name]
    listing = found._replace(images=in_subfolders)
    if not listing.images:
        require_classes(listing)
    sets = [features] if isinstance(features, str) else features
    reading = ImageReading(crop, white)
    described = describe(listing, sets, reading)

    unlabelled = [image.name for image in listing.images if not image.label]
    no_class = "Images without a class, whose taxon is only their folder's name"
    for sentence in [
        *listing.notes,
        *described.notes,
        *note("Images left out, as they lie in no subfolder", loose),
        *note(no_class, unlabelled),
        *one_of_each(listing, described, reading).notes,
    ]:
        warnings.warn(sentence, UserWarning, stacklevel=2)
    rows = map(_taxon_and_file, listing.images)
    return pd.DataFrame(rows, columns=["taxon", "file"]).join(described.features)
