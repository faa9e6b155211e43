import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from auricle.data.download.weights import fetch_weights, why_unavailable
from auricle.errors import AuricleError

SOURCE, API = "hub:ears/net", "/api/models/ears/net"
OLD, NEW = "a" * 40, "b" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        reply = self.server.replies.get(urlsplit(self.path).path, (404, {}, b""))
        if reply == "hang up":
            return b""
        status, headers, body = reply
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = {}

    def answer(self, path, content):
        self.replies[API + path] = (200, {}, json.dumps(content).encode())

    def publish(self, commit, files):
        tree = []
        for name, body in files.items():
            oid = hashlib.sha1(body).hexdigest()
            tree.append({"type": "file", "path": name, "size": len(body), "oid": oid})
            reply = (200, {"ETag": oid, "X-Repo-Commit": commit}, body)
            self.replies[f"/ears/net/resolve/{commit}/{name}"] = reply
        self.answer(f"/tree/{commit}", tree)
        self.answer("/revision/main", {"id": "ears/net", "sha": commit})


@pytest.fixture
def local_hub(monkeypatch, tmp_path):
    with Hub() as hub:
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, value in {
            "ENDPOINT": endpoint,
            "HUGGINGFACE_CO_URL_TEMPLATE": endpoint + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


def fetch(folder):
    fetch_weights(SOURCE, folder)
    revision = json.loads((folder / "origin.json").read_text())["revision"]
    return revision, (folder / "model.safetensors").read_bytes()


def test_the_newest_tensors_and_settings_are_fetched_and_no_code(local_hub, tmp_path):
    local_hub.publish(OLD, {"model.safetensors": b"old"})
    assert fetch(tmp_path / "old") == (OLD, b"old")
    local_hub.publish(NEW, {"model.safetensors": b"new", "config.json": b"{}", "net.py": b"pass"})
    assert fetch(tmp_path / "new") == (NEW, b"new")
    names = {path.name for path in (tmp_path / "new").iterdir()}
    assert names == {"model.safetensors", "config.json", "origin.json"}


@pytest.mark.parametrize(
    "reply",
    [
        (404, {"X-Error-Code": "RevisionNotFound"}, b""),
        (200, {}, json.dumps({"id": "ears/net", "sha": NEW}).encode()),
    ],
    ids=["the branch is lost", "its commit is not served"],
)
def test_cached_weights_outlast_a_failing_hub(reply, local_hub, tmp_path, caplog):
    local_hub.publish(OLD, {"model.safetensors": b"old"})
    fetch(tmp_path / "first")
    local_hub.replies[f"{API}/revision/main"] = reply
    assert why_unavailable(SOURCE) is None
    assert fetch(tmp_path / "second") == (OLD, b"old")
    assert "status 404" in caplog.text
    assert OLD in caplog.text


def test_half_a_download_is_not_taken_for_the_weights(local_hub, tmp_path):
    local_hub.publish(OLD, {"model.safetensors": b"old", "config.json": b"{}"})
    del local_hub.replies[f"/ears/net/resolve/{OLD}/config.json"]
    with pytest.raises(AuricleError, match="status 404"):
        fetch(tmp_path / "weights")


@pytest.mark.parametrize(
    ("reply", "cause"), [((403, {}, b""), "status 403"), ("hang up", "ProtocolError")]
)
def test_a_failing_hub_is_named_as_the_cause(reply, cause, local_hub, tmp_path):
    local_hub.replies[f"{API}/revision/main"] = reply
    with pytest.raises(AuricleError, match=f"{cause}.*hf download ears/net"):
        fetch(tmp_path / "weights")
