"""The labelling round in a run's page: each image to label, with a menu of classes."""

import hashlib
import json
import shlex
from html import escape
from pathlib import Path
from string import Template

from mcl_lab import page
from mcl_lab.images.run import NamedImages, Settings
from mcl_lab.images.sheets import thumbnail

SIDE = 336  # pixels
ADVICE = {
    "random": (
        "Random images ({}). The counts come from these, so answer every one, from the "
        "first on. If you cannot name an image, give it a new class such as unknown."
    ),
    "doubtful": "Doubtful images ({}). The model learns most from these. Skip any.",
}


def _tile(file: str, why: str, hint: str, settings: Settings) -> str:
    picture = thumbnail(file, settings, SIDE)
    # The browser keeps an answer under the picture too, since names may be reused.
    key = hashlib.sha256(f"{file}{picture}".encode()).hexdigest()[:16]
    data = f'data-file="{escape(file)}" data-why="{why}" data-key="{key}"'
    return (
        f'<label><img src="{picture}" alt="Image to label" class="dark-light">'
        f"<small>{escape(file)}<b>{escape(hint)}</b></small>"
        f"<select {data}></select></label>"
    )


def _asset(suffix: str) -> str:
    return Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")


def _next_step(earlier: list[str], saved: str) -> str:
    files = saved
    if earlier:
        files = shlex.quote(json.dumps([*earlier, saved], ensure_ascii=False))
    return (
        "Save your answers in the folder where you run mcl, and repeat your command "
        f"with -p labels {files}"
    )


def show_round(result: NamedImages, settings: Settings) -> None:
    if result.to_label.empty:
        page.say("No image is left to ask about.")
        return
    guesses = result.predictions.set_index("file")
    hints = guesses.prediction + " or " + guesses.runner_up + "?"
    paragraphs, groups = [], []
    for why, rows in result.to_label.groupby("why", sort=False):
        advice = ADVICE[why].format(len(rows))
        tiles = []
        for file in rows.file:
            hint = hints[file] if why == "doubtful" else ""  # it would sway the sample
            tiles.append(_tile(file, why, hint, settings))
        paragraphs.append(advice)
        groups.append(f'<p>{advice}</p><div class="tiles">{"".join(tiles)}</div>')

    saved = f"labels-{len(settings.labels) + 1}.csv"
    then = _next_step(settings.labels, saved)
    menu = [f'<option value="{escape(name)}"></option>' for name in result.counts.label]
    html = Template(_asset(".html")).substitute(
        style=_asset(".css"),
        script=_asset(".js"),
        open="open" if settings.images else "",
        count=len(result.to_label),
        menu="".join(menu),
        tiles="".join(groups),
        saved=saved,
        then=escape(then),
    )
    page.show_html("\n".join([*paragraphs, then]), html, "result")
