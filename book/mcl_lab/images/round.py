"""The labelling round in a run's page: each image of to_label.csv with a menu of classes."""

import base64
import hashlib
import io
import json
import shlex
from html import escape
from pathlib import Path
from string import Template

from mcl_lab import page
from mcl_lab.images.run import NamedImages, Settings

SIDE = 336  # pixels
ADVICE = {
    "random": "This random sample of {} gives the counts. Answer every one, from "
    "the first on. If you cannot name an image, give it a new class such as unknown.",
    "doubtful": "The model learns most from the doubtful images, of which here are {}. Skip any.",
}


def thumbnail(file: str, settings: Settings, side: int) -> str:
    """The image as an address that holds it."""
    picture, jpeg = (
        settings.reading.picture(settings.listing.folder / file).as_rgb(),
        io.BytesIO(),
    )
    picture.thumbnail((side, side))
    picture.save(jpeg, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def _tile(file: str, why: str, hint: str, settings: Settings) -> str:
    picture = thumbnail(file, settings, SIDE)
    # The browser keeps an answer under the picture too, as the next slide may reuse the names.
    key = hashlib.sha256(f"{file}{picture}".encode()).hexdigest()[:16]
    return (
        f'<label><img src="{picture}" alt="Image to label" class="dark-light">'
        f"<small>{escape(file)}<b>{escape(hint)}</b></small>"
        f'<select data-file="{escape(file)}" data-why="{why}" data-key="{key}"></select></label>'
    )


def _asset(kind: str) -> str:
    return Path(__file__).with_suffix(kind).read_text(encoding="utf-8")


def show_round(result: NamedImages, settings: Settings) -> None:
    if result.to_label.empty:
        return page.say("No image is left to ask about.")
    guesses = result.predictions.set_index("file")
    hints = guesses.prediction + " or " + guesses.runner_up + "?"
    text, groups = [], []
    for why, rows in result.to_label.groupby("why", sort=False):
        text.append(ADVICE[why].format(len(rows)))
        tiles = (
            _tile(f, why, hints[f] if why == "doubtful" else "", settings)
            for f in rows.file
        )
        groups.append(f'<p>{text[-1]}</p><div class="tiles">{"".join(tiles)}</div>')
    saved = f"labels-{len(settings.labels) + 1}.csv"
    files = shlex.quote(json.dumps([*settings.labels, saved], ensure_ascii=False))
    text.append(
        "Save your answers in the folder where you run mcl, and repeat your command with "
        f"-p labels {files if settings.labels else saved}"
    )
    html = Template(_asset(".html")).substitute(
        style=_asset(".css"),
        script=_asset(".js"),
        open="open" if settings.images else "",
        count=len(result.to_label),
        menu="".join(
            f'<option value="{escape(name)}"></option>' for name in result.counts.label
        ),
        tiles="".join(groups),
        saved=saved,
        then=escape(text[-1]),
    )
    page.show_html("\n".join(text), html, "result")
