"""The one download, on a university's laptop. The proxy and the registries are this test's own."""

import base64
import hashlib
import http.server
import io
import json
import os
import re
import shutil
import socket
import ssl
import tarfile
import threading
import urllib.request
from importlib.metadata import requires

import pytest
import trustme
from packaging import tags

from minne_grader.authoring.gradescope.bundle import requirements
from minne_grader.disk import zipped
from minne_grader.errors import UserError
from minne_grader.sandbox.launcher import close_launchers, launcher
from minne_grader.sandbox.portable import fetching, preparing
from tests.support import Notebooks, minne, student_code, write_class

HOST = "mirror.test"  # only the test's proxy knows it
WHEEL = f"deno-{fetching.DENO}-py3-none-win_amd64.whl"


def pages():
    """A registry with the package tiny, and an index with a wheel in the shape of Deno's."""
    manifest = {"name": "tiny", "version": "1.0.0"}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, data in {"package.json": json.dumps(manifest).encode(), "a.js": b"1"}.items():
            info = tarfile.TarInfo(f"package/{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    checksum = base64.b64encode(hashlib.sha512(packed.getvalue()).digest()).decode()
    dist = {"tarball": f"https://{HOST}/tiny.tgz", "integrity": f"sha512-{checksum}"}
    listing = {"name": "tiny", "dist-tags": {}, "versions": {"1.0.0": manifest | {"dist": dist}}}
    stem = f"deno-{fetching.DENO}"
    metadata = f"Metadata-Version: 2.1\nName: deno\nVersion: {fetching.DENO}\n"
    wheel = {
        f"{stem}.data/scripts/deno.exe": b"program",
        f"{stem}.dist-info/METADATA": metadata.encode(),
        f"{stem}.dist-info/WHEEL": b"Wheel-Version: 1.0\n",
    }
    return {
        "/tiny": json.dumps(listing).encode(),
        "/tiny.tgz": packed.getvalue(),
        "/simple/deno/": f'<a href="/{WHEEL}">{WHEEL}</a>'.encode(),
        f"/{WHEEL}": zipped(wheel),
    }


@pytest.fixture
def campus(tmp_path, monkeypatch):
    """A proxy that opens TLS and answers by itself. Returns its address, and its certificate."""
    authority, context, served = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), pages()
    authority.issue_cert(HOST).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "campus.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")

    class Proxy(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            self.close_connection = True
            try:
                with context.wrap_socket(self.connection, server_side=True) as opened:
                    Proxy(opened, self.client_address, self.server)
            except OSError:
                pass  # the client does not trust the certificate

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", len(served[self.path]))
            self.end_headers()
            self.wfile.write(served[self.path])

        def log_message(self, *_):
            pass

    program = fetching.deno()
    for name in list(os.environ):
        if re.search("^PIP_|^DENO_|_PROXY$|CA_BUNDLE|CA_CERTS|^SSL_", name.upper()):
            monkeypatch.delenv(name)
    for name, value in {
        "MINNE_CACHE": tmp_path / "cache",
        "SSL_CERT_FILE": tmp_path / "other.pem",  # on Linux, this is the system's store
        "NPM_CONFIG_REGISTRY": f"https://{HOST}",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": f"https://{HOST}/simple",
        "PIP_NO_CACHE_DIR": 1,
        "PIP_RETRIES": 0,
        "PIP_DISABLE_PIP_VERSION_CHECK": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", str(tmp_path / "campus.pem"), program
        server.shutdown()


def test_deno_takes_the_systems_proxy_and_certificates(campus, monkeypatch):
    proxy, certificate, program = campus
    monkeypatch.setattr(fetching, "deno", lambda: program)
    # As on a Mac, where the proxy is a system setting and in no variable.
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": proxy})
    with pytest.raises(UserError, match="UnknownIssuer"):
        fetching.from_npm("tiny@1.0.0", "a.js")
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    assert (fetching.from_npm("tiny@1.0.0", "a.js") / "a.js").read_bytes() == b"1"


def test_so_does_pip_and_an_x64_python_gets_deno_on_any_windows(campus, monkeypatch):
    proxy, certificate, _ = campus
    monkeypatch.setenv("HTTPS_PROXY", proxy)
    monkeypatch.setattr("platform.machine", lambda: "ARM64")
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr("sysconfig.get_platform", lambda: "win-amd64")
    with pytest.raises(UserError, match="Could not fetch Deno"):
        fetching.deno()
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    with open(fetching.deno(), "rb") as program:  # noqa: PTH123
        assert program.read() == b"program"


@pytest.mark.parametrize("tag", ["musllinux_1_2_x86_64", "manylinux_2_17_x86_64", "win_arm64"])
def test_without_a_build_of_deno_grading_says_what_to_do(tag, monkeypatch):
    close_launchers()
    preparing.runtime.cache_clear()
    monkeypatch.setenv("MINNE_SANDBOX", "no-landlock")
    monkeypatch.setattr(tags, "platform_tags", lambda: [tag])
    with pytest.raises(UserError, match="none was run.*no build.*glibc 2.27.*--unconfined"):
        launcher()


def test_the_kit_brings_its_own_pip_as_uv_makes_no_environment_with_one():
    assert any(re.fullmatch(r"pip>=[\d.]+", line) for line in requires("minne"))


@pytest.mark.slow
def test_copied_downloads_serve_offline_under_any_name(tmp_path):
    home = tmp_path / "Ek, Åsa #1 100%20 [a]'s & 名=?"
    cache, temporary = home / "cache", home / "temp"
    temporary.mkdir(parents=True)
    for download in fetching.fetched().parent.glob("download-*/"):
        if download.is_dir():  # copyfile drops the files' modes, as a memory stick does
            shutil.copytree(download, cache / download.name, copy_function=shutil.copyfile)
    (home / "deno.json").write_text("{ no settings of ours")
    work = Notebooks().start_with(2, "answer", "open('log', 'w').close()").files()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {"PIP_NO_INDEX": "1"}
        offline["NPM_CONFIG_REGISTRY"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        places = {"MINNE_CACHE": str(cache), "TMPDIR": str(temporary)}
        command = "grade", write_class(home, {"a": work}) / "a", "--steps", 2
        said = minne(*command, MINNE_SANDBOX="no-landlock", **places, **offline)
    assert "Score: 10 / 10" in said
    assert "Fetching" not in said and "not confined" not in said


def test_gradescope_installs_what_pyodide_has():
    in_pyodide = {w.name.split("-")[0].replace("_", "-") for w in fetching.fetched().glob("*.whl")}
    on_gradescope = {re.split(r"[^\w-]", line)[0] for line in requirements()}
    assert "tzdata" in on_gradescope
    assert in_pyodide - on_gradescope == {"micropip"}


@pytest.mark.parametrize("mode", ["", "no-landlock"])
def test_the_packages_that_the_manual_names_are_there(mode, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", mode)
    names = "IPython, bs4, ipywidgets, numpy, rank_bm25, typing_extensions, tzdata"
    source = f"def answer():\n    import {names}\n    return True"
    with student_code(source.encode(), call_seconds=50) as student:
        student.code.begin(2)
        assert student.call("answer") is True
