import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from analysis.errors import DownloadError
from analysis.places import covid_study


@pytest.fixture
def mock():
    """A loopback server that answers every request with `server.content`, or hangs up when that is None."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            if server.content is not None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(server.content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.content, server.address = 0, None, f"http://127.0.0.1:{server.server_port}/file.dta"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_pinned_file_is_fetched_once(mock, tmp_path, monkeypatch):
    mock.content = b"the file"
    monkeypatch.setattr(covid_study, "SHA256", hashlib.sha256(mock.content).hexdigest())
    for _ in range(2):
        assert covid_study.download(tmp_path / "a" / "file.dta", address=mock.address).read_bytes() == b"the file"
    assert mock.requests == 1


@pytest.mark.parametrize(("content", "cause"), [(b"<html>Sign in</html>", "not the study's file"), (None, "offline")])
def test_anything_else_is_not_kept(mock, tmp_path, content, cause):
    mock.content = content
    with pytest.raises(DownloadError, match=f"{cause}.*add it as a county table"):
        covid_study.download(tmp_path / "file.dta", address=mock.address)
    assert not list(tmp_path.iterdir())


def test_the_pin_is_the_published_files(mock, tmp_path, public_data):
    mock.content = (public_data / "as-saved" / covid_study.FILE_NAME).read_bytes()
    assert covid_study.download(tmp_path / "file.dta", address=mock.address).stat().st_size == covid_study.SIZE
