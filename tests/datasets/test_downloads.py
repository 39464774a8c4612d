import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from mcl.datasets import MissingDataError, catalogue, downloads
from mcl_lab.cli import main

CONTENT = b"1,2,3\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        manner = self.path.split("/")[1]
        if manner == "busy" and not hasattr(self.server, "was_busy"):
            self.server.was_busy = True
            return self.send_error(503)
        bodies = {
            "good": CONTENT,
            "busy": CONTENT,
            "short": CONTENT[:100],
            "wrong": CONTENT[::-1],
        }
        body = bodies.get(manner)
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(CONTENT) if body else 0))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


def fetch():
    return downloads.fetch(*catalogue.all_files())


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Serve bcct.csv from loopback in a given manner, into an empty cache."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(downloads.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr(
        downloads.pooch.core, "time", SimpleNamespace(sleep=lambda seconds: None)
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MCL_DATA", raising=False)
    checksum = hashlib.sha256(CONTENT).hexdigest()

    def offer(manner):
        files = [downloads.Download("bcct.csv", manner, checksum)]
        dataset = catalogue.DATASETS["bcct"]._replace(files=files)
        monkeypatch.setitem(catalogue.GRADED, "bcct", dataset)
        monkeypatch.setattr(catalogue, "DATASETS", {"bcct": dataset})

    yield offer
    server.shutdown()
    server.server_close()


def test_fetch_downloads_once_and_repairs_the_cache(serve, tmp_path):
    serve("good")
    assert main(["fetch"]) == 0
    (tmp_path / "cache/bcct.csv").write_text("spoilt")
    assert fetch().read_bytes() == CONTENT
    serve("gone")
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("manner", ["short", "wrong", "gone"])
def test_a_bad_download_never_enters_the_cache(serve, tmp_path, manner):
    serve(manner)
    with pytest.raises(
        MissingDataError, match=rf"(?s)bcct.csv.*/{manner}/bcct.csv.*MCL_DATA"
    ):
        fetch()
    assert list((tmp_path / "cache").glob("*")) == []


def test_a_busy_server_is_asked_again(serve):
    serve("busy")
    assert fetch().read_bytes() == CONTENT


def test_the_real_cause_is_named(serve, tmp_path):
    serve("gone")
    with pytest.raises(MissingDataError, match="HTTP 404"):
        fetch()
    serve("good")
    (tmp_path / "cache").rmdir()
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(MissingDataError, match=r"cache .* cannot be written") as caught:
        fetch()
    assert "online" not in str(caught.value)


@pytest.mark.slow
def test_own_folder_is_checked_and_never_written(serve, tmp_path, monkeypatch):
    own = tmp_path / "own"
    own.mkdir()
    monkeypatch.setenv("MCL_DATA", str(own))
    serve("good")
    assert fetch().parent.name == "cache"
    assert list(own.iterdir()) == []
    (own / "bcct.csv").write_bytes(CONTENT)
    assert fetch() == own / "bcct.csv"
    (own / "bcct.csv").write_text("another file")
    with pytest.raises(ValueError, match="sha256"):
        fetch()


@pytest.mark.long
def test_a_run_names_missing_data_before_it_starts(serve, tmp_path, capsys):
    serve("gone")
    assert (
        main(["run", "table1", "-p", "pairs", "esl-bcct", "-o", str(tmp_path / "out")])
        == 1
    )
    assert "bcct.csv is missing" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
