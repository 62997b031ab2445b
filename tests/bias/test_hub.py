import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

import undertold
from analysis.bias.hub import WEIGHTS, fetch_model, find_model
from analysis.errors import DownloadError, InputError

FILES = {"config.json": b"{}", WEIGHTS: bytes(25_000_000)}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.headers)
        body = FILES.get(self.path.removeprefix("/owner/model/resolve/main/"))
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", len(body or b""))
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD() or b""
        self.wfile.write(body[:-1])
        time.sleep(0.5 * (len(body) > 9))
        self.wfile.write(body[-1:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_is_fetched_once_with_progress_and_no_identity(hub):
    assert find_model("owner/model", list(FILES)) is None
    assert not hub.requests
    seen = []
    folder = fetch_model(
        "owner/model", list(FILES), optional=["merges.txt"], progress=lambda _, done: seen.append(done)
    )
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == FILES
    assert any(0 < done < 1 for done in seen)
    assert seen == sorted(seen)
    assert not any("Authorization" in headers or "torch" in headers["User-Agent"] for headers in hub.requests)
    hub.requests.clear()
    assert find_model("owner/model", list(FILES)) == fetch_model("owner/model", list(FILES)) == folder
    assert not hub.requests


def test_a_missing_model_is_named(hub):
    with pytest.raises(DownloadError, match="no public model named owner/other"):
        fetch_model("owner/other", [WEIGHTS])


def test_a_failed_download_says_what_to_check(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadError, match="internet connection"):
        fetch_model("owner/model", [WEIGHTS])


@pytest.mark.parametrize(
    ("name", "file"), [("owner/model", "pytorch_model.bin"), ("../model", WEIGHTS), ("a b", WEIGHTS)]
)
def test_pickles_and_odd_names_are_never_requested(hub, name, file):
    with pytest.raises(InputError):
        fetch_model(name, [file])
    assert not hub.requests


@pytest.mark.parametrize(
    "command",
    [
        ["analogy", "stuides/cook", "he", "king", "she"],
        ["weat", "stuides/cook", "--test", "math"],
        ["speech", "talk.csv", "--text", "text", "--rating", "rating", "--vectors", "stuides/cook"],
    ],
    ids=lambda command: command[0],
)
def test_a_name_that_could_be_a_mistyped_path_is_sent_only_on_request(hub, cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.csv").write_text("text,rating\n" + "".join(f"A walk of {n} miles,{n}\n" for n in range(40)))
    assert "check the spelling" in cli(*command).stderr
    assert not hub.requests
    assert "no public model named stuides/cook" in cli(*command, "--download").stderr


def test_general_english_is_asked_for_by_its_name_alone(hub):
    with pytest.raises(DownloadError, match="no public model named FacebookAI/roberta-base"):
        undertold.open_vectors("roberta-base")
