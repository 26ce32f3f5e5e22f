import gzip
import io
import json
import logging
import threading
import traceback
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

import ontolift as ol
from ontolift_loaders.fetch import Client, FetchError, client, fetch_umls, publishers
from ontolift_loaders.ontologies import read_ontologies
from support.mesh import DESCRIPTORS, SUPPLEMENTS
from support.ontology_tables import names
from support.rrf import atom

KEY = "s3cr3t/k+y"
PAGE = b"<!DOCTYPE html><html><body>Sorry</body></html>"
HPO = b"format-version: 1.2\nontology: hp\n\n[Term]\nid: HP:1\nname: Seizure\n"
UMLS_URL = "https://download.nlm.nih.gov/umls/kss/2026AB/umls-2026AB-metathesaurus-full.zip"


class Publisher(BaseHTTPRequestHandler):
    """Gives each path's answers in turn, and the last one from then on."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Range"]))
        answers = self.server.answers.get(urlsplit(self.path).path, [404])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.send_error(answer, f"Refused {self.path}")
        else:
            self.send(answer)

    def send(self, body, stop=None):
        start = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == '"1"' else 0
        self.send_response(206 if start else 200)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", len(body) - start)
        self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.end_headers()
        self.wfile.write(body[start:stop])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Publisher) as running:
        running.answers, running.requests = {}, []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.005], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def fetch(cli, server, tmp_path):
    return lambda *arguments: cli("fetch", *arguments, "-o", tmp_path, "--mirror", server.url)


def umls_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("2026AB/META/MRCONSO.RRF", atom("C1", "Heart"))
        archive.writestr("2026AB/META/MRREL.RRF", "")
    return buffer.getvalue()


def test_the_printed_path_loads(fetch, server):
    def redirect(request):
        request.send_response(302)
        request.send_header("Location", "/releases/hp.obo")
        request.end_headers()

    server.answers = {"/obo/hp.obo": [503, redirect], "/releases/hp.obo": [HPO]}
    result = fetch("hpo")
    assert names(read_ontologies(result.out.splitlines())) == {"Seizure"}
    assert "503 Service Unavailable. Trying again" in result.err
    assert "Downloading hp.obo" in result.err


def test_the_call_does_what_the_command_does(fetch, server, tmp_path):
    server.answers["/obo/hp.obo"] = [HPO]
    path = ol.fetch("HPO", tmp_path, mirror=server.url)
    assert (path.read_bytes(), f"{path}\n") == (HPO, fetch("hpo").out)
    assert "Leave out --release" in fetch("hpo", "--release", "2020").err
    with pytest.raises(ol.OntoliftError, match="Choose mesh, hpo, mondo, doid or umls"):
        ol.fetch("icd", tmp_path, mirror=server.url)


def test_a_download_that_keeps_breaking_is_resumed(fetch, server, tmp_path):
    stops = (10, 20, 30, 40)
    server.answers["/obo/hp.obo"] = [lambda r, stop=stop: r.send(HPO, stop) for stop in stops] + [
        HPO
    ]
    assert fetch("hpo").code == 0
    assert (tmp_path / "hp.obo").read_bytes() == HPO
    assert [part for _, part in server.requests] == [None, *(f"bytes={stop}-" for stop in stops)]


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (PAGE, "a web page in place of hp.obo", 1),
        (HPO.replace(b"HP:", b"GO:"), "different file", 1),
        (b"", "different file", 1),
        (404, "404 Not Found", 1),
        (500, "try again later", 3),
        (lambda request: request.send(HPO, 10), "the connection broke", 3),
    ],
)
def test_a_failure_keeps_the_previous_file(fetch, server, tmp_path, answer, message, requests):
    (tmp_path / "hp.obo").write_text("previous")
    server.answers["/obo/hp.obo"] = [answer]
    result = fetch("hpo")
    assert (result.code, result.out, len(server.requests)) == (1, "", requests)
    assert message in result.err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


@pytest.mark.parametrize(
    ("today", "published", "options", "expected"),
    [
        (date(2026, 12, 31), ["MESH_FILES 2027", "2026 2026"], [], 2027),
        (date(2026, 12, 31), ["MESH_FILES 2026"], [], 2026),
        (date(2027, 1, 1), ["MESH_FILES 2026"], [], 2026),
        (date(2026, 6, 1), ["MESH_FILES 2026", "2024 2024"], ["--release", 2024], 2024),
    ],
)
def test_mesh_years(fetch, server, tmp_path, monkeypatch, today, published, options, expected):
    monkeypatch.setattr(publishers, "date", type("date", (), {"today": lambda: today}))
    current = "/projects/mesh/MESH_FILES/xmlmesh"
    # Half of an edition is not enough, and an absent file can arrive as a page.
    server.answers[f"{current}/desc2027.gz"] = [gzip.compress(DESCRIPTORS.encode())]
    server.answers[f"{current}/supp2027.gz"] = [PAGE]
    for place, year in map(str.split, published):
        for kind, text in (("desc", DESCRIPTORS), ("supp", SUPPLEMENTS)):
            path = f"/projects/mesh/{place}/xmlmesh/{kind}{year}.gz"
            server.answers[path] = [gzip.compress(text.encode())]
    [folder] = fetch("mesh", *options).out.splitlines()
    assert list(map(str, tmp_path.iterdir())) == [folder] == [str(tmp_path / f"mesh-{expected}")]
    assert {"Tylenol", "acetaminophen sulfate"} <= names(read_ontologies([folder]))


def test_a_cut_mesh_file_is_not_kept(fetch, server, tmp_path):
    cut = gzip.compress(DESCRIPTORS.encode()[:-30])
    server.answers["/projects/mesh/MESH_FILES/xmlmesh/desc2026.gz"] = [cut]
    assert "damaged or different file" in fetch("mesh", "--release", 2026).err
    assert not list(tmp_path.iterdir())


def test_umls_is_downloaded_once(fetch, server, monkeypatch):
    monkeypatch.setenv("UMLS_API_KEY", KEY)
    releases = json.dumps([{"downloadUrl": UMLS_URL, "current": True}]).encode()
    server.answers = {"/releases": [releases], "/download": [umls_zip()]}
    result = fetch("umls")
    assert names(read_ontologies(result.out.splitlines())) == {"Heart"}
    assert fetch("umls", "--release", "2026ab").out == result.out
    listing, download = (parse_qs(urlsplit(path).query) for path, _ in server.requests)
    assert "apiKey" not in listing
    assert download == {"url": [UMLS_URL], "apiKey": [KEY]}


@pytest.mark.parametrize(
    ("release", "file"), [("2022AA", "metathesaurus.zip"), ("2022AB", "metathesaurus-full.zip")]
)
def test_older_releases_have_another_file_name(server, tmp_path, release, file):
    server.answers["/download"] = [umls_zip()]
    fetch_umls(tmp_path, Client(server.url), KEY, release)
    [url] = parse_qs(urlsplit(server.requests[0][0]).query)["url"]
    assert url.endswith(f"/kss/{release}/umls-{release}-{file}")


@pytest.mark.parametrize("edition", ["mondo/mondo-base.obo", "mondo.obo"])
def test_mondo_brings_its_own_terms_only(fetch, server, edition):
    own = b"format-version: 1.2\nontology: mondo\n[Term]\nid: MONDO:1\nname: gout\n"
    server.answers[f"/obo/{edition}"] = [own + b"[Term]\nid: UBERON:1\nname: toe\n"]
    assert names(read_ontologies(fetch("mondo").out.splitlines())) == {"gout"}
    assert server.requests[0][0] == "/obo/mondo/mondo-base.obo"


def test_without_a_key_nothing_is_asked(fetch, server, monkeypatch):
    monkeypatch.delenv("UMLS_API_KEY", raising=False)
    assert "UMLS_API_KEY" in fetch("umls").err
    assert not server.requests


def test_the_prompt_hides_the_key(fetch, server, monkeypatch):
    monkeypatch.delenv("UMLS_API_KEY", raising=False)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("ontolift.cli.fetch.getpass", lambda prompt: KEY)
    server.answers["/download"] = [umls_zip()]
    assert fetch("umls", "--release", "2026AB").code == 0
    assert "s3cr3t" in server.requests[0][0]


def echo_as_status_line(request):
    request.wfile.write(f"{request.path}\r\n".encode())


@pytest.mark.parametrize("answer", [401, 503, PAGE + KEY.encode(), echo_as_status_line])
def test_the_key_is_in_no_error_log_or_file(server, tmp_path, caplog, answer):
    caplog.set_level(logging.DEBUG)
    server.answers["/download"] = [answer]
    with pytest.raises(FetchError) as caught:
        fetch_umls(tmp_path, Client(server.url), KEY, "2026AB")
    assert "s3cr3t" in server.requests[0][0]
    said, error = caplog.text, caught.value
    while error:
        said += "".join(traceback.format_exception(error)) + repr(vars(error))
        error = error.__context__
    assert "s3cr3t" not in said
    assert not list(tmp_path.iterdir())


def test_the_key_is_not_sent_unencrypted(server, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_LOOPBACK", set())
    with pytest.raises(FetchError, match="not sent unencrypted"):
        fetch_umls(tmp_path, Client(server.url), KEY, "2026AB")
    assert not server.requests
