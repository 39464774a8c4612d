"""The built site in a real browser, served from a sub-path as GitHub Pages does."""

import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect, sync_playwright

from mcl.runner.sources import root

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
PAGES = [
    f"{path.parent.name}/{path.stem}.html"
    for pattern in ("book/*.md", "notebooks/*.py")
    for path in sorted(root().glob(pattern))
]
pytestmark = pytest.mark.skipif(not BROWSER, reason="neither chromium nor google-chrome is on PATH")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [
        Path(sys.executable).with_name("jupyter-book"),
        "build",
        "book",
        "-W",
        "--path-output",
        folder,
    ]
    subprocess.run(command, cwd=root(), check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/_build/html/", folder / "_build/html"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture(params=[1400, 375], ids=["desktop", "phone"])
def page(request, browser, site):
    page, faults = browser.new_page(viewport={"width": request.param, "height": 800}), []

    def stay_inside(route):
        if route.request.url.startswith(site[0]):
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    page.route("**/*", stay_inside)
    page.on("response", lambda response: response.status < 400 or faults.append(response.url))
    yield page
    page.close()
    assert faults == []


@pytest.mark.parametrize("name", PAGES)
def test_page_is_whole(page, site, name):
    address, folder = site
    page.goto(address + name)
    formulas = page.locator("article .math")
    expect(page.locator("article .math mjx-container")).to_have_count(formulas.count())
    assert page.locator("mjx-merror, .stderr").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    assert page.evaluate(
        "[...document.querySelectorAll('article img')]"
        ".every(image => image.naturalWidth && image.alt.includes(' '))"
    )
    assert "{glue" not in page.inner_text("article")
    for link in set(page.evaluate("[...document.querySelectorAll('a[href]')].map(a => a.href)")):
        if link.startswith("http://127.0.0.1"):
            target, anchor = urldefrag(link)
            text = (folder / unquote(target.removeprefix(address))).read_bytes()
            assert not anchor or f'id="{unquote(anchor)}"'.encode() in text, link


def test_navigation_and_search(page, site):
    page.goto(site[0])
    expect(page.locator("article h1")).to_contain_text("two views")
    if page.viewport_size["width"] < 900:
        page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary").get_by_text("The worst finding wins").click()
    expect(page.locator("article .math mjx-container").first).to_be_visible()
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill("veto")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("The views agree")
