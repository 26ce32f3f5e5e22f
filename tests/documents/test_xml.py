import subprocess
import sys

import pytest

from ontolift_loaders.documents import read_documents
from ontolift_loaders.errors import InputError


def article(title):
    return (
        "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article>"
        f"<ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
    )


def pubmed(title, prolog=""):
    return f"{prolog}<PubmedArticleSet>\n{article(title)}</PubmedArticleSet>"


def test_no_external_entity_or_dtd_is_loaded(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    (tmp_path / "own.dtd").write_text('<!ENTITY e "private">')
    for doctype in (
        f'[<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]',
        f'SYSTEM "{(tmp_path / "own.dtd").as_uri()}"',
    ):
        with pytest.raises(InputError, match="&e; is not expanded"):
            read(pubmed("&e;", f"<!DOCTYPE PubmedArticleSet {doctype}>"))


def test_a_broken_dtd_is_never_opened(read, tmp_path):
    (tmp_path / "own.dtd").write_text("<!BROKEN")
    prolog = f'<!DOCTYPE PubmedArticleSet SYSTEM "{(tmp_path / "own.dtd").as_uri()}">'
    assert read(pubmed("TNF-&alpha;", prolog))[0].title == "TNF-α"


def test_entities_that_multiply_are_refused(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(InputError, match=r"not expanded|past a limit"):
        read(pubmed("&e10;", f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{entities}]>'))


@pytest.mark.parametrize(
    "content",
    [
        pubmed("<i>" * 300 + "</i>" * 300),
        pubmed("A")[:-30],
        pubmed("A & B"),
        pubmed("A&nbsp;B"),
        pubmed("A") * 2,
    ],
    ids=["too deep", "cut short", "bare ampersand", "undeclared entity", "two documents"],
)
def test_damaged_xml_is_refused_with_its_line(read, content):
    with pytest.raises(InputError, match="line 2: the XML is damaged"):
        read(content)


def test_a_record_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("ontolift_loaders.documents.formats.xml_records.MAX_RECORD", 100_000)
    assert len(read(f"<PubmedArticleSet>{article('A') * 2000}</PubmedArticleSet>")) == 2000
    with pytest.raises(InputError, match="longer than the limit"):
        read(pubmed("<i>a</i>" * 30_000))


def test_a_declared_encoding_and_stray_control_characters(read):
    content = pubmed("Łódź\x0bstudy", '<?xml version="1.0" encoding="ISO-8859-2"?>')
    assert read(content.encode("iso-8859-2"))[0].title == "Łódź study"


def test_jats_body_has_paragraphs_and_no_references(samples):
    document = next(read_documents(samples / "jats.xml"))
    assert document.body == "Methods\n\nWe gave Zn2+ for asthma 12."


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_is_flat(tmp_path):
    script = (
        "import sys; from ontolift_loaders.documents import read_documents;"
        "print(sum(1 for _ in read_documents(sys.argv[1])));"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peaks = []
    for count in (400, 4000):
        path = tmp_path / f"{count}.xml"
        path.write_text(f"<PubmedArticleSet>{article('x' * 8000) * count}</PubmedArticleSet>")
        printed = subprocess.check_output([sys.executable, "-c", script, path]).split()
        assert int(printed[0]) == count
        peaks.append(int(printed[1]))
    assert peaks[1] < 1.2 * peaks[0]
