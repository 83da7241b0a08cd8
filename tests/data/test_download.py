import functools
import hashlib
import socket
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import ngat_np as ng
from ngat_np.data import sources
from ngat_np.data.download import fetch


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder with the file "a", and its address on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(sources.SHA256, "a", hashlib.sha256(b"data").hexdigest())
    (tmp_path / "a").write_bytes(b"data")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield tmp_path, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_file_is_downloaded_once(served):
    folder, url = served
    assert fetch(["a"], url, folder / "cache")[0].read_bytes() == b"data"
    (folder / "a").unlink()
    assert fetch(["a"], url, folder / "cache")[0].read_bytes() == b"data"
    with pytest.raises(ng.InputError, match="404"):
        fetch(["a"], url, folder / "other")


def test_a_web_page_in_place_of_the_file_is_not_cached(served):
    folder, url = served
    (folder / "a").write_bytes(b"<html>")
    with pytest.raises(ng.InputError, match="wrong checksum"):
        fetch(["a"], url, folder / "cache")
    assert not list((folder / "cache").iterdir())


def test_a_damaged_file_is_named_and_left_as_it_is(served):
    folder, url = served
    (folder / "a").write_bytes(b"dat")
    with pytest.raises(ng.InputError, match="a is damaged"):
        fetch(["a"], url, folder)
    assert (folder / "a").read_bytes() == b"dat"


def test_without_a_network_the_message_says_what_where_and_what_meanwhile(served, monkeypatch):
    folder = served[0] / "cache"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        monkeypatch.setattr(sources, "PLANETOID_URL", url)
        with pytest.raises(ng.InputError) as error:
            ng.load("cora", folder)
    for part in ("ind.cora.allx", "ind.cora.graph", url, str(folder), "train synthetic"):
        assert part in str(error.value)
