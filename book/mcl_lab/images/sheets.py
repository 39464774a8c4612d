"""Contact sheets: small copies of a run's images, inside the page itself."""

import base64
import io
from html import escape

import pandas as pd

from mcl_lab import page
from mcl_lab.images.model import UNLIKE
from mcl_lab.images.run import NamedImages, Settings
from mcl_lab.images.show import named

SIDE = 112  # pixels on the page; a copy has twice as many, for fine screens
PER_CLASS, PER_SHEET, MOST_STACKS = 4, 24, 6
TILE = f"width:{SIDE}px;font-size:12px;line-height:1.3;overflow-wrap:anywhere"
IMAGE = f"display:block;width:100%;height:{SIDE}px;object-fit:contain;margin:0"
Sheet = dict[str, dict[str, str]]  # heading, file, caption


def thumbnail(file: str, settings: Settings, side: int) -> str:
    """Return an address that holds a small copy of the image."""
    picture = settings.reading.picture(settings.listing.folder / file).as_rgb()
    picture.thumbnail((side, side))
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def _part(heading: str, captions: pd.Series, most: int) -> Sheet:
    """Return a part of a sheet, which says so if it is cut short."""
    if len(captions) > most:
        heading += f" ({most} of {len(captions)})"
    return {heading: captions[:most].to_dict()}


def _percent(confidence: float) -> str:
    return "over 99%" if confidence > 0.99 else f"{confidence:.0%}"


def _surest_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("confidence", ascending=False, kind="stable")


def _free_to_show(result: NamedImages) -> pd.DataFrame:
    """A guess at an image of the random sample would sway its answer."""
    asked = result.to_label
    rows = named(result).set_index("file")
    return rows[~rows.index.isin(asked.file[asked.why == "random"])]


def surest(result: NamedImages) -> Sheet:
    rows = _free_to_show(result)
    rows = _surest_first(rows[rows.reason != UNLIKE])
    sheet: Sheet = {}
    for name, best in rows.groupby("prediction"):
        sheet |= _part(str(name), best.confidence.map(_percent), PER_CLASS)
    return sheet


def strangers(result: NamedImages) -> Sheet:
    rows = _free_to_show(result)
    names = rows.prediction[rows.reason == UNLIKE]
    return _part("Unlike the class that they were given", names, PER_SHEET)


def mislabelled(result: NamedImages) -> Sheet:
    rows = _surest_first(result.hidden[result.hidden.suspect])
    captions = [
        f"labelled {row.label}, looks like {row.prediction} {_percent(row.confidence)}"
        for row in rows.itertuples()
    ]
    return _part("Labels that look wrong", pd.Series(captions, rows.file), PER_SHEET)


def stacks(result: NamedImages) -> Sheet:
    captions = {}
    for file, n_pages, is_dark in result.stacks.itertuples():
        kept = "brightest" if is_dark else "darkest"
        captions[file] = f"{kept} of {n_pages} pages"
    return _part("Focus stacks, as read", pd.Series(captions), MOST_STACKS)


def _tile(file: str, caption: str, settings: Settings) -> str:
    source = thumbnail(file, settings, 2 * SIDE)
    file, caption = escape(file), escape(caption)
    return (
        f'<div style="{TILE}">'
        f'<img src="{source}" alt="{file}: {caption}" class="dark-light" '
        f'style="{IMAGE}"><b>{caption}</b><br>{file}</div>'
    )


def contact_sheet(sheet: Sheet, settings: Settings, if_empty: str = "") -> None:
    """Show the images in rows that wrap on a phone."""
    text, html = [], []
    for heading, captions in sheet.items():
        if not captions:
            continue
        text.append(heading)
        text += [f"  {file}: {caption}" for file, caption in captions.items()]
        tiles = [_tile(file, caption, settings) for file, caption in captions.items()]
        html.append(
            f'<p style="margin:0.8em 0 0.3em"><b>{escape(heading)}</b></p>'
            f'<div style="display:flex;flex-wrap:wrap;gap:8px">{"".join(tiles)}</div>'
        )
    if text:
        page.show_html("\n".join(text), "".join(html), "result")
    elif if_empty:
        page.say(if_empty)
