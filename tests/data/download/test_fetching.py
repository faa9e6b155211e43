import hashlib
import io
import multiprocessing
import threading
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from auricle.config.conditions import KNOWN_CHECKSUMS, Lama
from auricle.data.download import fetching
from auricle.data.download.fetching import (
    download_file,
    fetch_dataset,
    is_in_place,
    why_unreachable,
)
from auricle.data.download.weights import fetch_weights
from auricle.errors import AuricleError


def zip_of(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as writer:
        for name in names:
            writer.writestr(name, name)
    return buffer.getvalue()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


FIRST, SECOND = zip_of("a.jpg"), zip_of("b.jpg")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        replies = self.server.replies[self.path]
        match replies.pop(0) if len(replies) > 1 else replies[0]:
            case int(status):
                self.send_error(status)
            case bytes(body):
                self.send_body(body, len(body))
            case "short":
                self.send_body(FIRST[:10], len(FIRST))
            case "slow":
                threading.Event().wait(1)
                self.send_body(FIRST, len(FIRST))
            case "silence":
                threading.Event().wait(0.5)
            case "hang up":
                pass

    def send_body(self, body, length):
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests = {}, []

    def offer(self, path, *replies):
        """Give these replies in turn, the last one for ever, and return their address."""
        self.replies[path] = list(replies)
        return f"http://127.0.0.1:{self.server_port}{path}"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "ears"


def test_a_download_returns_its_checksum(server, folder):
    url = server.offer("/a", FIRST)
    assert download_file(url, folder / "a", sha256=sha256(FIRST).upper()) == sha256(FIRST)
    assert (folder / "a").read_bytes() == FIRST
    assert names_in(folder) == ["a"]


def test_a_download_replaces_an_old_file_and_is_as_readable_as_any_new_one(server, tmp_path, capfd):
    (target := tmp_path / "a").write_bytes(SECOND)
    usual_mode = target.stat().st_mode
    download_file(server.offer("/a", FIRST), target)
    assert (target.read_bytes(), target.stat().st_mode) == (FIRST, usual_mode)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("failure", [500, 503, 429, "short", "hang up", "silence", b"other"])
def test_failures_that_may_pass_are_retried(failure, server, tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "_TIMEOUT_SECONDS", 0.3)
    url = server.offer("/a", failure, FIRST)
    download_file(url, tmp_path / "a", sha256=sha256(FIRST), pause=0)
    assert (tmp_path / "a").read_bytes() == FIRST


@pytest.mark.parametrize(
    ("reply", "checksum", "cause", "pauses"),
    [
        (404, None, "404 Not Found", []),
        (403, None, "403 Forbidden", []),
        (503, None, "503", [2, 4, 8]),
        ("short", None, "before the whole file", [2, 4, 8]),
        (b"other", sha256(FIRST), sha256(b"other"), [2, 4, 8]),
    ],
)
def test_a_failure_leaves_nothing(reply, checksum, cause, pauses, server, tmp_path, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    with pytest.raises(AuricleError, match=cause) as failure:
        download_file(server.offer("/a", reply), tmp_path / "a", sha256=checksum)
    assert f"by hand and save it as {tmp_path / 'a'}" in str(failure.value)
    assert slept == pauses
    assert len(server.requests) == len(pauses) + 1
    assert names_in(tmp_path) == []


def test_a_malformed_address_is_not_retried(tmp_path):
    with pytest.raises(AuricleError, match=r"attempt 1\): Invalid URL"):
        download_file("ears.zip", tmp_path / "a")


def test_a_dataset_is_assembled_with_nothing_left_over(server, folder):
    first, second = server.offer("/1/file", FIRST), server.offer("/2/file", SECOND)
    checksums = fetch_dataset({first: sha256(FIRST), second: None}, folder)
    assert checksums == {first: sha256(FIRST), second: sha256(SECOND)}
    assert names_in(folder) == ["a.jpg", "b.jpg"]
    assert names_in(folder.parent) == ["ears"]


def test_data_in_place_is_left_alone(server, folder, tmp_path):
    folder.mkdir()
    (folder / "mine.jpg").touch()
    (tmp_path / "link").symlink_to(folder)
    modified = tmp_path.stat().st_mtime_ns
    for path in (folder, tmp_path / "link"):
        assert fetch_dataset({server.offer("/a", FIRST): None}, path) == {}
    assert server.requests == []
    assert names_in(folder) == ["mine.jpg"]
    assert tmp_path.stat().st_mtime_ns == modified


def test_an_empty_folder_is_filled_through_its_link(server, folder, tmp_path):
    folder.mkdir()
    (tmp_path / "link").symlink_to(folder)
    fetch_dataset({server.offer("/a", FIRST): None}, tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert names_in(folder) == ["a.jpg"]


@pytest.mark.parametrize("failure", [404, "short", b"<html>Sign in</html>", SECOND[:-30]])
def test_the_next_try_fetches_only_what_failed(failure, server, folder):
    sources = {server.offer("/a", FIRST): None, server.offer("/b", failure, SECOND): None}
    with pytest.raises(AuricleError, match="by hand") as error:
        fetch_dataset(sources, folder, attempts=1)
    assert all(part in str(error.value) for part in (*sources, str(folder)))
    assert not folder.exists()

    assert list(fetch_dataset(sources, folder).values()) == [sha256(FIRST), sha256(SECOND)]
    assert server.requests == ["/a", "/b", "/b"]
    assert names_in(folder.parent) == ["ears"]


def test_a_kept_archive_must_match_a_new_checksum(server, folder):
    url = server.offer("/a", FIRST, SECOND)
    with pytest.raises(AuricleError):
        fetch_dataset({url: None, server.offer("/b", 404): None}, folder)
    fetch_dataset({url: sha256(SECOND)}, folder)
    assert names_in(folder) == ["b.jpg"]


def test_a_dataset_cannot_be_empty(server, folder):
    with pytest.raises(AuricleError, match="no address"):
        fetch_dataset({}, folder)
    with pytest.raises(AuricleError, match="archives are empty"):
        fetch_dataset({server.offer("/a", zip_of()): None}, folder)
    assert not folder.exists()


def test_an_unwritable_place_is_an_error(server, folder):
    folder.touch()
    with pytest.raises(AuricleError, match="by hand"):
        fetch_dataset({server.offer("/a", FIRST): None}, folder / "below_a_file")


def test_two_processes_download_once(server, folder):
    url = server.offer("/a", "slow")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        results = list(pool.map(fetch_dataset, [{url: None}] * 2, [folder] * 2))
    assert sorted(results, key=len) == [{}, {url: sha256(FIRST)}]
    assert server.requests == ["/a"]
    assert names_in(folder) == ["a.jpg"]
    assert names_in(folder.parent) == ["ears"]


def test_in_place_means_a_file_or_a_filled_folder(folder):
    assert not is_in_place(folder)
    folder.mkdir()
    assert not is_in_place(folder)
    (folder / "manifest.csv").touch()
    assert is_in_place(folder)
    assert is_in_place(folder / "manifest.csv")


def test_the_probe_reads_no_body(server):
    assert why_unreachable(server.offer("/a", "short")) is None


@pytest.mark.parametrize(
    ("reply", "reason"), [(404, "404"), ("hang up", "connection failed"), ("silence", "in time")]
)
def test_the_probe_says_what_is_wrong(reply, reason, server, monkeypatch):
    monkeypatch.setattr(fetching, "_PROBE_TIMEOUT_SECONDS", 0.3)
    assert reason in why_unreachable(server.offer("/a", reply))


def test_weights_are_checked_against_the_checksum_in_their_address(server, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    url = server.offer("/net.pt", FIRST)
    fetch_weights(f"{url}#sha256={sha256(FIRST)}", tmp_path / "right")
    assert (tmp_path / "right/net.pt").read_bytes() == FIRST
    with pytest.raises(AuricleError, match=f"expected {sha256(SECOND)} but got {sha256(FIRST)}"):
        fetch_weights(f"{url}#sha256={sha256(SECOND)}", tmp_path / "wrong")
    assert names_in(tmp_path / "wrong") == []


def test_a_default_address_is_checked_against_its_known_checksum(server, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    url, known = server.offer("/big-lama.pt", FIRST), Lama(step="lama", mask="any")
    monkeypatch.setitem(KNOWN_CHECKSUMS, url, KNOWN_CHECKSUMS[known.weights])
    with pytest.raises(AuricleError, match=f"expected {known.sha256} but got"):
        fetch_weights(url, tmp_path)
