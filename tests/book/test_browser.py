"""The built site in a real browser, served from a sub-path as GitHub Pages does.

MCL_BUILT names a folder whose _build holds the site already.
"""

import os
import re
import shutil
import subprocess
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect, sync_playwright

from mcl_lab.runner import explorers
from mcl_lab.sources import root
from mcl_lab.studies.paper_a import UNITS
from tests.runner.commands import BIN

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
SCREENS = {"desktop": DESKTOP, "phone": PHONE}
PAGES = [
    f"{path.parent.name}/{path.stem}.html"
    for pattern in ("book/*.md", "notebooks/*.py")
    for path in sorted(root().glob(pattern))
]
pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(
        not BROWSER, reason="neither chromium nor google-chrome is on PATH"
    ),
]
expect.set_options(timeout=30_000)
read = cache(Path.read_bytes)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not (folder := os.environ.get("MCL_BUILT")):
        folder = tmp_path_factory.mktemp("site")
        command = [BIN / "jupyter-book", "build", "book", "-W", "--path-output", folder]
        subprocess.run(command, cwd=root(), check=True)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(QuietHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            f"http://127.0.0.1:{server.server_port}/_build/html/",
            Path(folder, "_build/html"),
        )
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)


@pytest.fixture(scope="module")
def context(browser):
    """One for all pages, so that scripts and fonts are loaded once."""
    return browser.new_context(viewport=DESKTOP, color_scheme="dark")


@pytest.fixture
def page(context, site):
    page, faults = context.new_page(), []
    inside = (site[0], "data:", "blob:")
    page.on(
        "request",
        lambda request: request.url.startswith(inside) or faults.append(request.url),
    )
    page.on(
        "response",
        lambda response: response.status < 400 or faults.append(response.url),
    )
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: line.type != "error" or faults.append(line.text))
    yield page
    page.close()
    assert faults == []


def visit(page, address):
    page.goto(address)
    page.locator("html[data-fitted]").wait_for()


def failing(page, selector, condition):
    """The start of each visible element `e` that does not meet `condition`."""
    return page.locator(f"article :is({selector})").evaluate_all(
        f"all => all.filter(e => e.checkVisibility() && !({condition}))"
        ".map(e => (e.alt || e.textContent).trim().slice(0, 80))"
    )


FITS = "e.scrollWidth <= e.clientWidth + 1"
BOX = "e.getBoundingClientRect()"
IN_VIEW = f"{BOX}.left >= 0 && {BOX}.right <= innerWidth"
SHOWS_ITS_LONGEST_OPTION = """[...e.options].every(({ text }) => {
    const pen = document.createElement('canvas').getContext('2d');
    pen.font = getComputedStyle(e).font;
    return pen.measureText(text).width < e.clientWidth - 10;
})"""
TWO_FRAMES = "new Promise(f => requestAnimationFrame(() => requestAnimationFrame(f)))"
HAS_EVERY_COLUMN = "e.cells.length == e.closest('table').rows[0].cells.length"


def desktop_faults(page):
    return {
        "cut": failing(
            page, ".scrolls, .pst-scrollable-table-container, pre, div.math", FITS
        ),
        "no picture or alt text": failing(
            page, "img", "e.naturalWidth && e.alt.includes(' ')"
        ),
        "dimmed in the dark": failing(
            page, "img", "getComputedStyle(e).filter == 'none'"
        ),
        "wider than a desktop": failing(
            page, "section", "document.body.scrollWidth <= innerWidth"
        ),
    }


def wait_for_layout(page):
    page.evaluate(TWO_FRAMES)
    page.wait_for_function(
        "document.getAnimations().every(a => a.playState != 'running')"
    )


def phone_faults(page):
    page.set_viewport_size(PHONE)
    wait_for_layout(page)
    faults = {
        "equation cut": failing(page, "div.math", FITS),
        "column off screen": failing(page, ".claims td, table.table td", IN_VIEW),
        "figure cut": failing(page, ".zoomable img", IN_VIEW),
        "cannot be enlarged": failing(
            page, "img[src$='.png']", "e.closest('.zoomable')"
        ),
        "columns shifted": failing(page, ".result tr:not(.group)", HAS_EVERY_COLUMN),
        "copy button unseen": failing(
            page, ".copybtn", "getComputedStyle(e).opacity == 1"
        ),
        "too wide": failing(
            page, "h1", "document.documentElement.scrollWidth <= innerWidth"
        ),
    }
    page.locator(".scrolls").evaluate_all(
        "all => all.forEach(box => box.scrollLeft = 9999)"
    )
    return faults | {
        "row label lost": failing(
            page, ".scrolls tbody :is(tr:not(.group) th, span)", IN_VIEW
        )
    }


@pytest.mark.parametrize("name", PAGES)
def test_page_is_whole(page, site, name):
    address, folder = site
    visit(page, address + name)
    formulas = page.locator("article .math")
    expect(page.locator("article .math mjx-container")).to_have_count(formulas.count())
    assert page.locator("mjx-merror, .stderr").count() == 0
    assert page.locator("link[rel=icon]").count() == 1
    assert "{glue" not in page.inner_text("article")
    for link in set(
        page.evaluate("[...document.querySelectorAll('a[href]')].map(a => a.href)")
    ):
        if link.startswith("http://127.0.0.1"):
            target, anchor = urldefrag(link)
            text = read(folder / unquote(target.removeprefix(address)))
            assert not anchor or f'id="{unquote(anchor)}"'.encode() in text, link
    folds = page.locator("article details")
    folds.evaluate_all("all => all.forEach(fold => fold.open = true)")
    wait_for_layout(page)
    faults = desktop_faults(page) | phone_faults(page)
    assert {kind: found for kind, found in faults.items() if found} == {}


def test_the_first_screen_of_a_phone_has_a_picture_of_the_first_idea(page, site):
    page.set_viewport_size(PHONE)
    visit(page, site[0] + "book/index.html")
    expect(page.locator("article img").first).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("name, result", [("table1", "table"), ("pollen", "img")])
def test_the_main_result_comes_first(page, site, name, result):
    visit(page, site[0] + f"notebooks/{name}.html")
    main = page.locator(f".cell_output {result}").first.bounding_box()
    code = page.locator(".cell_input:visible").first.bounding_box()
    assert main["y"] < min(1400, code["y"])


@pytest.mark.parametrize("screen", SCREENS)
def test_the_front_pages_links_land_on_their_evidence(page, site, screen):
    page.set_viewport_size(SCREENS[screen])
    visit(page, site[0] + "book/index.html")
    links = page.locator("article a[href*='.html#']:not([href*='source/'])")
    addresses = set(links.evaluate_all("all => all.map(link => link.href)"))
    assert any(address.endswith("#B7") for address in addresses)
    for address in sorted(addresses):
        page.goto("about:blank")  # or a link to the same page would only scroll
        visit(page, address)
        wait_for_layout(page)
        top = page.locator(":target").evaluate("e => e.getBoundingClientRect().top")
        at_the_end = page.evaluate(
            "scrollY + innerHeight >= document.body.scrollHeight - 2"
        )
        assert 48 <= top < (800 if at_the_end else 130), address


@pytest.mark.parametrize("screen", SCREENS)
def test_a_click_enlarges_a_figure_until_its_labels_can_be_read(page, site, screen):
    page.set_viewport_size(SCREENS[screen])
    visit(page, site[0] + "notebooks/coupling.html")
    figure = page.locator(".zoomable").first
    figure.click()
    enlarged = page.locator(".enlarged img")
    width = enlarged.bounding_box()["width"]
    assert width > 1.3 * figure.bounding_box()["width"]
    # 10 points at 150 dots an inch are 20.8 dots.
    assert 20.8 * width / enlarged.evaluate("e => e.naturalWidth") > 12
    page.keyboard.press("Escape")
    expect(enlarged).to_have_count(0)


def test_table_1_keeps_its_methods_names_in_view(page, site):
    page.set_viewport_size(DESKTOP | {"height": 400})
    visit(page, site[0] + "notebooks/table1.html")
    table = page.locator(".result table").first
    last_row = table.locator("tbody tr").last
    last_row.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
    expect(table.locator("thead")).to_be_in_viewport(ratio=0.99)

    page.set_viewport_size(PHONE)
    wait_for_layout(page)
    batch = last_row.locator("td[data-column$='batch']")
    assert batch.evaluate(f"e => {IN_VIEW}")


def test_the_code_beside_a_top_result_is_the_code_that_shows_it(page, site):
    visit(page, site[0] + "notebooks/coupling.html")
    top_result = page.locator(".cell", has=page.locator(".cell_output img")).first
    assert "study.show(" in top_result.locator(".cell_input").text_content()
    for fold in page.locator("details.hide", has_text="import mcl").all():
        assert fold.locator("summary").inner_text().strip() == "Show the imports"


def test_the_menu_is_closed_after_back(page, site):
    page.set_viewport_size(PHONE)
    visit(page, site[0] + "book/index.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href$='glossary.html']").click()
    page.wait_for_url("**/glossary.html")
    page.go_back()
    page.locator("html[data-fitted]").wait_for()
    expect(page.locator(".bd-sidebar-primary")).not_to_be_in_viewport()


@pytest.mark.parametrize(
    "button", [".primary-toggle", ".dropdown-download-buttons > button"]
)
def test_a_button_shows_that_it_has_the_focus(page, site, button):
    visit(page, site[0] + "book/index.html")
    page.keyboard.press("Tab")
    (focused := page.locator(f"{button}:visible")).focus()
    expect(focused).to_have_css("outline-style", "solid")


@pytest.mark.parametrize("query", ["BI-RADS", "BIRADS"])
def test_a_search_for_a_pages_subject_finds_it_first(page, site, query):
    page.goto(f"{site[0]}search.html?q={query}")
    first = page.locator("#search-results li a").first
    expect(first).to_have_attribute("href", re.compile("mammography"))


@pytest.mark.parametrize("query", ["rounds", "threshold", "glossary"])
def test_a_snippet_shows_no_code_latex_or_furniture(page, site, query):
    page.goto(f"{site[0]}search.html?q={query}")
    expect(page.locator("#search-results")).to_contain_text("Search finished")
    page.wait_for_load_state("networkidle")
    snippets = " ".join(page.locator("#search-results .context").all_inner_texts())
    assert query in snippets.lower()
    assert not re.findall(
        r"study\.show|rounds = 30|\\[a-z(]|\.pdf|\.ipynb|Contents", snippets
    )


@pytest.mark.parametrize("side", ["primary", "secondary"])
def test_the_keyboard_stays_in_an_open_drawer_until_escape(page, site, side):
    page.set_viewport_size(PHONE)
    visit(page, site[0] + "book/rerun.html")
    (button := page.locator(f".{side}-toggle:visible")).click()
    expect(drawer := page.locator(f".bd-sidebar-{side}")).to_be_in_viewport(ratio=0.9)
    for key in ["Shift+Tab"] * 2 + ["Tab"] * (drawer.locator("a").count() + 3):
        page.keyboard.press(key)
        assert drawer.locator(":focus").count() == 1
    page.keyboard.press("Escape")
    expect(drawer).not_to_be_in_viewport()
    expect(button).to_be_focused()


def test_a_phone_shows_the_sample_that_the_batch_method_moves(page, site):
    page.set_viewport_size(PHONE)
    visit(page, site[0] + "notebooks/max_coupling.html")
    table = page.locator(".result", has_text="sample under the batch method").locator(
        ".scrolls"
    )
    assert table.evaluate(f"e => {FITS}")


def test_the_drawer_of_contents_closes_once_a_section_is_chosen(page, site):
    page.set_viewport_size(PHONE)
    visit(page, site[0] + "book/rerun.html")
    page.locator(".secondary-toggle:visible").click()
    page.locator(".bd-sidebar-secondary").get_by_text("On a cluster").click()
    expect(page.locator(".bd-sidebar-secondary")).not_to_be_in_viewport()
    expect(page.locator("#on-a-cluster h2")).to_be_in_viewport()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_navigation_and_search(page, site, screen):
    page.set_viewport_size(screen)
    page.goto(site[0])
    expect(page.locator("article h1")).to_contain_text("two views")
    if screen == PHONE:
        page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href$='max_coupling.html']").click()
    expect(page.locator("article .math mjx-container").first).to_be_visible()
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill("veto")
    page.keyboard.press("Enter")
    expect(
        page.locator("#search-results a[href*='co_training.html']").first
    ).to_be_visible()


def explorer_rows(page):
    return [
        row.split("\t")
        for row in page.inner_text(".explorer tbody").strip().split("\n")
    ]


def test_the_table_explorer_works_by_keyboard(page, site):
    visit(page, site[0] + "notebooks/table1_claims.html")
    views = explorers.table1(root() / "book/results")["views"]
    expect(page.locator(".explorer-plot .point").first).to_be_visible()
    page.get_by_label("Pair", exact=True).focus()
    for key in ("ArrowDown", "Tab", "Tab", "Tab", "ArrowDown", "Tab", "End"):
        page.keyboard.press(key)
    [*_, unit] = UNITS.values()
    *protocols, _ = views[f"esl-esl|50%|whole test set|{unit}"]["series"]
    last = protocols[-1]
    ours = f"{last['mean'][0]:.1f} ({last['low'][0]:.1f} to {last['high'][0]:.1f})"
    assert explorer_rows(page)[0] == ["two classifiers", ours, "47.0"]


def test_the_explorers_cells_can_do_without_their_header(page, site):
    visit(page, site[0] + "notebooks/table1_claims.html")
    page.get_by_label("Pair", exact=True).select_option("esl-esl")
    _, *header = page.locator(".explorer thead th").all_text_contents()
    cells = page.locator(".explorer tbody tr").first.locator("td")
    assert len(header) == 3
    assert cells.evaluate_all("all => all.map(cell => cell.dataset.column)") == header


def test_after_back_the_explorer_shows_what_its_menus_say(page, site):
    visit(page, site[0] + "notebooks/table1_claims.html")
    page.get_by_label("Pair", exact=True).select_option("esl-bcct")
    visit(page, site[0] + "book/glossary.html")
    page.go_back()
    page.locator("html[data-fitted]").wait_for()
    chosen = page.get_by_label("Pair", exact=True).input_value()
    expect(page.locator(".explorer-plot")).to_have_attribute(
        "aria-label", re.compile(chosen)
    )


def test_the_curve_explorer_works_by_touch(browser, site):
    page = browser.new_page(viewport=PHONE, has_touch=True)
    visit(page, site[0] + "notebooks/pollen_claims.html")
    curves = [name for name, *_ in explorer_rows(page)]
    assert len(curves) == 8 and "rival" in curves
    page.get_by_label("Curve", exact=True).select_option("product")
    [(_, first, last)] = explorer_rows(page)
    page.get_by_label("Round", exact=True).tap(position={"x": 1, "y": 5})
    assert first != last and explorer_rows(page) == [["product", first, first]]
    page.get_by_label("Labels per class").select_option(index=1)
    assert explorer_rows(page)[0][1] != first
    assert failing(page, ".explorer :is(select, input, .explorer-plot)", IN_VIEW) == []
    assert failing(page, ".explorer select", SHOWS_ITS_LONGEST_OPTION) == []
    # The seven taxa were run only with the fewer labels.
    page.get_by_label("Images", exact=True).select_option(index=1)
    assert page.get_by_label("Labels per class").evaluate("e => e.selectedIndex") == 0
    assert len(explorer_rows(page)[0]) == 3
    page.close()


def test_the_rounds_of_a_short_run_are_whole_numbers(page, site):
    data = read(site[1] / "_static/explorer-pollen_claims.js").decode()
    data += "Object.values(mclExplorer.views)"
    data += ".forEach(view => view.series.forEach(series => series.mean.splice(3)))"
    page.route("**/explorer-pollen_claims.js*", lambda route: route.fulfill(body=data))
    visit(page, site[0] + "notebooks/pollen_claims.html")
    expect(page.locator(".explorer-plot .xtick")).to_have_text(["0", "1", "2"])


@pytest.mark.parametrize("name", ["table1_claims", "pollen_claims"])
def test_the_stored_results_stay_without_scripts_and_in_print(browser, site, name):
    for scripts, media in ((False, "screen"), (True, "print")):
        page = browser.new_page(java_script_enabled=scripts)
        page.emulate_media(media=media)
        page.goto(f"{site[0]}notebooks/{name}.html")
        expect(page.locator(".cell_output table").first).to_be_visible()
        expect(page.locator(".explorer-plot")).to_be_hidden()
        page.close()
