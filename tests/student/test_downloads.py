"""Downloads, against a server on the loopback interface and a temporary cache."""

import gzip
import hashlib
import io
import socket
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import safetensors.torch
import torch
from huggingface_hub import constants

from trainlab import downloads
from trainlab.downloads import HubFile, Unavailable, WebFile

WEIGHTS = safetensors.torch.save({"fc.bias": torch.arange(3.0)})
HUB_PATH = "/a/net/resolve/main/model.safetensors"


def digest(content):
    return hashlib.sha256(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path, b"")
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", f'"{digest(content)}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRAINLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return tmp_path / "cache"


def aim_hub_at(url, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.requests = {}, []
        running.url = f"http://127.0.0.1:{running.server_port}"
        aim_hub_at(running.url, monkeypatch)
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def unplugged(monkeypatch):
    """The address of a port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        aim_hub_at(url, monkeypatch)
        yield url


@pytest.fixture(params=["web", "hub"])
def weights_at(request):
    if request.param == "hub":
        return lambda url: HubFile("a/net", "model.safetensors", (digest(WEIGHTS),))
    return lambda url: WebFile(url + HUB_PATH, (digest(WEIGHTS),))


def publish(server, name, content):
    server.files[f"/{name}"] = content
    return WebFile(f"{server.url}/{name}", (digest(content),))


def test_a_file_is_downloaded_once(server, weights_at, monkeypatch):
    server.files[HUB_PATH] = WEIGHTS
    monkeypatch.setattr(downloads, "RESNET18", weights_at(server.url))
    assert downloads.resnet18_weights()["fc.bias"].tolist() == [0, 1, 2]
    server.requests.clear()
    assert downloads.or_skip(downloads.resnet18_weights).keys() == {"fc.bias"}
    assert server.requests == []


def test_a_corrupt_download_is_refused_and_not_kept(server, weights_at, cache):
    server.files[HUB_PATH] = WEIGHTS[:-1] + b"x"
    with pytest.raises(Unavailable, match="does not match its checksum"):
        downloads.fetch(weights_at(server.url))
    assert list(cache.iterdir()) == []


def test_a_damaged_copy_in_the_cache_is_replaced(server, weights_at, cache):
    server.files[HUB_PATH] = WEIGHTS
    cache.mkdir()
    (cache / "model.safetensors").write_bytes(WEIGHTS[:20])
    assert downloads.fetch(weights_at(server.url))[0].read_bytes() == WEIGHTS


def test_with_no_network_one_sentence_says_what_to_do(unplugged, weights_at, cache, capsys):
    remote, start = weights_at(unplugged), time.perf_counter()
    assert downloads.or_skip(lambda: downloads.fetch(remote)) is None
    assert time.perf_counter() - start < downloads.TIMEOUT
    (sentence,) = capsys.readouterr().out.splitlines()
    assert unplugged + HUB_PATH in sentence
    assert str(cache) in sentence

    (cache / "model.safetensors").write_bytes(WEIGHTS)  # the student does as it says
    assert downloads.fetch(remote) == [cache / "model.safetensors"]


def test_the_sentence_names_only_the_files_still_needed(server):
    first, second, third = (publish(server, name, name.encode()) for name in ("a", "b", "c"))
    del server.files["/b"]
    with pytest.raises(Unavailable) as caught:
        downloads.fetch(first, second, third)
    assert [r.url in str(caught.value) for r in (first, second, third)] == [False, True, True]


def test_fashion_is_split_after_its_headers(server, monkeypatch):
    pixels = np.random.default_rng(0).integers(256, size=(9, 1, 28, 28), dtype=np.uint8)
    parts = (16, pixels[:6]), (8, bytes(range(6))), (16, pixels[6:]), (8, bytes([6, 7, 8]))
    files = [gzip.compress(bytes(header) + bytes(body)) for header, body in parts]
    remotes = [publish(server, f"{index}.gz", content) for index, content in enumerate(files)]
    monkeypatch.setattr(downloads, "FASHION", remotes)
    monkeypatch.setattr(downloads, "VALIDATION", 2)
    splits = downloads.fashion_pixel_splits()
    assert [labels.tolist() for labels in splits[1::2]] == [[0, 1, 2, 3], [4, 5], [6, 7, 8]]
    assert np.array_equal(np.concatenate(splits[::2]), pixels)


def test_cifar_is_read_from_its_records(server, monkeypatch):
    pixels = np.random.default_rng(0).integers(256, size=(6, 3, 32, 32), dtype=np.uint8)
    names, packed = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"], io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for label in (3, 5, 0, 1, 4, 2):
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{names[label]}.bin")
            member.size = 3073
            archive.addfile(member, io.BytesIO(bytes([label]) + pixels[label].tobytes()))
    monkeypatch.setattr(downloads, "CIFAR10", publish(server, "c.tar.gz", packed.getvalue()))
    monkeypatch.setattr(downloads, "VALIDATION", 2)
    splits = downloads.cifar10_pixel_splits()
    assert [labels.tolist() for labels in splits[1::2]] == [[0, 1, 2], [3, 4], [5]]
    assert np.array_equal(np.concatenate(splits[::2]), pixels)
