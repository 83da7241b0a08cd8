import functools
import hashlib
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import ngat_np as ng
from ngat_np import data
from ngat_np.data import download, sources
from ngat_np.data.__main__ import main
from ngat_np.data.download import fetch


class Handler(SimpleHTTPRequestHandler):
    """Has each of the server's accidents in turn, and then behaves."""

    def do_GET(self):
        accident = self.server.accidents.pop(0) if self.server.accidents else None
        if accident is None:
            super().do_GET()
        elif accident == "silence":
            time.sleep(0.5)
        elif accident == "cut off":
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 4\r\n\r\nda")
        elif accident != "hang up":
            self.send_error(accident)


@contextmanager
def serving(folder, accidents=(), tls=None):
    handler = functools.partial(Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.accidents = list(accidents)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder with the file "a", and its address on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setitem(sources.SHA256, "a", hashlib.sha256(b"data").hexdigest())
    (tmp_path / "a").write_bytes(b"data")
    with serving(tmp_path) as url:
        yield tmp_path, url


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
    for part in ("ind.cora.allx", "ind.cora.graph", url, str(folder), "no connection", "synthetic"):
        assert part in str(error.value)


@pytest.mark.parametrize("accidents", [(503, "cut off"), ("silence", 429), ("hang up",)])
def test_what_may_pass_is_tried_again(served, monkeypatch, accidents):
    monkeypatch.setattr(download, "TIMEOUT", (20, 0.4))
    with serving(served[0], accidents) as url:
        assert fetch(["a"], url, served[0] / "cache")[0].read_bytes() == b"data"


@pytest.mark.parametrize(
    ("accidents", "cause"),
    [
        ([404] * 3, "said 404 Not Found"),
        ([503] * 3, "said 503"),
        (["cut off"] * 3, "stopped answer"),
    ],
)
def test_what_does_not_pass_is_named(served, accidents, cause):
    with serving(served[0], accidents) as url, pytest.raises(ng.InputError, match=cause):
        fetch(["a"], url, served[0] / "cache")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_certificate_error_is_not_called_no_connection(served):
    folder, pem = served[0], served[0] / "own.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout"
    subprocess.run([*request.split(), folder / "key", "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, folder / "key")
    with serving(folder, tls=tls) as url, pytest.raises(ng.InputError, match="is not trusted"):
        fetch(["a"], url, folder / "cache")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_class_can_read_what_was_downloaded_and_no_bar_goes_into_a_log(served, capsys):
    folder, url = served
    assert fetch(["a"], url, folder / "cache")[0].stat().st_mode & 0o777 == 0o644
    assert "%|" not in capsys.readouterr().err


def test_the_command_fetches_whatever_is_listed(served, monkeypatch, capsys):
    folder, url = served
    monkeypatch.setitem(sources.SHA256, "b", sources.SHA256["a"])
    monkeypatch.setattr(data, "DATASETS", ("a", "b"))
    monkeypatch.setattr(data, "load", lambda name, data_dir: fetch([name], url, data_dir))
    into = ["--data-dir", str(folder / "class")]
    assert main(["A", "c", *into]) == 2 and not (folder / "class").exists()
    assert main(["A", *into]) == 0 and os.listdir(folder / "class") == ["a"]
    assert main(into) == 2 and "404" in capsys.readouterr().err
    shutil.copy(folder / "a", folder / "b")
    assert main(into) == 0 and sorted(os.listdir(folder / "class")) == ["a", "b"]
