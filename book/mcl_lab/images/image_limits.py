"""What an image file may be, and the one line that refuses any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

MAX_PIXELS = 50_000_000  # of an image, or of a page of a stack
MAX_PAGES = 500
MAX_STACK_PIXELS = 1_000_000_000


class Unusable(Exception):
    """Its message completes "The image NAME ..."."""


def too_large() -> Unusable:
    return Unusable(f"is over the limit of {MAX_PIXELS // 10**6} megapixels")


def no_focus_stack(what: str) -> Unusable:
    return Unusable(
        f"holds {what}; save one picture, or one focus stack as the pages of a TIFF"
    )


def check_size(pixels_a_page: int, n_pages: int = 1) -> None:
    if n_pages > MAX_PAGES:
        raise Unusable(f"is over the limit of {MAX_PAGES} pages")
    if pixels_a_page > MAX_PIXELS:
        raise too_large()
    if n_pages * pixels_a_page > MAX_STACK_PIXELS:
        megapixels = MAX_STACK_PIXELS // 10**6
        raise Unusable(f"is over the limit of {megapixels:,} megapixels in all")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with an image into one line that names it."""
    try:
        yield
    except Unusable as problem:
        raise ValueError(f"The image {path} {problem}.") from None
    except Image.DecompressionBombError:
        raise ValueError(f"The image {path} {too_large()}.") from None
    except Exception as error:  # decoders answer a damaged file with errors of any kind
        raise ValueError(f"Cannot use the image {path}: {error}") from None
