"""Every format holds the same two records, and must give them however the file was saved."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import polars
import pytest
import xlsxwriter

from ontolift_loaders.documents import Inputs, document_files, read_annotated, read_documents
from ontolift_loaders.errors import InputError
from ontolift_loaders.io import source

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
EXPECTED = [
    {
        "id": "90000001",
        "title": "Sjögren’s syndrome and the “dry eye” in children",
        "abstract": "BACKGROUND: Dry eye is rare, and IL-6 was < 5 µg/l. "
        "RESULTS: Tears & saliva fell by 12%.",
        "keywords": ("Child, Preschool", "Zinc"),
        "year": 2019,
        "pmid": "90000001",
        "doi": "10.5555/dry.1",
    },
    {
        "id": "90000002",
        "title": "A letter on zinc",
        "abstract": "",
        "keywords": (),
        "year": 2020,
        "pmid": "90000002",
        "doi": None,
    },
]
SAVED_AS = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: (text.rstrip() + "\n" * ("NL  -" in text)).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def fields(documents):
    return [{name: getattr(document, name) for name in EXPECTED[0]} for document in documents]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_each_format_is_known_by_content_however_saved(read, sample, saved_as):
    assert fields(read(SAVED_AS[saved_as](sample.read_text("utf-8")))) == EXPECTED


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_content_wins_over_a_wrong_suffix(read, sample):
    assert fields(read(sample.read_bytes(), "export.ris")) == EXPECTED
    assert fields(read(sample.read_bytes(), "export.csv")) == EXPECTED


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_each_format_comes_back_from_ris_with_its_citation(cli, tmp_path, sample):
    assert cli("convert", sample, "-o", tmp_path / "out.ris").code == 0
    documents = list(read_documents(tmp_path / "out.ris"))
    assert fields(documents) == EXPECTED
    assert documents[0].extras["authors"] == ["Müller, Anna", "Okafor, B"]
    assert documents[0].extras["journal"] == "Eye Notes"


def test_workbook_with_lines_above_the_header_and_other_sheets(read, samples, caplog):
    header, *rows = csv.reader((samples / "records.csv").read_text("utf-8").splitlines())
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_numbers": True}) as workbook:
        workbook.add_worksheet("Notes").write_row(0, 0, ["Searched", "in May"])
        for row in rows:
            sheet = workbook.add_worksheet()
            sheet.write(1, 0, "My search")
            sheet.write_row(3, 0, header)
            sheet.write_row(5, 0, row)
    assert fields(read(content.getvalue())) == EXPECTED
    assert "left out sheet 'Notes'" in caplog.text
    with pytest.raises(InputError, match="damaged"):
        read(content.getvalue()[:2000])


def test_parquet(read, samples):
    content = io.BytesIO()
    table = polars.read_ndjson(samples / "records.jsonl")
    table.with_columns(seen=polars.date(2021, 2, 3), score=float("nan")).write_parquet(content)
    documents = read(content.getvalue())
    assert fields(documents) == EXPECTED
    assert (documents[0].extras["seen"], documents[0].extras["score"]) == ("2021-02-03", None)
    with pytest.raises(InputError, match="damaged"):
        read(content.getvalue()[:-20])


def test_json_list(read, samples):
    lines = (samples / "records.jsonl").read_text("utf-8").splitlines()
    assert fields(read(json.dumps(list(map(json.loads, lines)), indent=2))) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "  Aspirin\r\n\r\nafter a heart attack \n",
        "Abstract\nAspirin works.\n",
        "Title, and so on\nWe gave aspirin. It worked.\nThen, alas, it did not.\n",
        "<DIS> asthma </DIS> is common\n",
        "We saw twen-\nty-five patients.\n",
        "[Background] It hurts.",
        "",
    ],
)
def test_plain_text_is_kept_to_the_character(read, text):
    [document] = read(text, "note.txt")
    assert (document.id, document.text) == ("note", text)


def test_pubtator_offsets_index_the_text(tmp_path):
    path = tmp_path / "gold"
    path.write_text(
        "\n7|t|A|B gout.\n7|a|No asthma.\n7\t4\t8\tgout\tDisease\t D1\n"
        "7\t13\t19\tasthma\tDisease\tD2|D3\tx|y\n7\tCID\tD1\tD2\n8|t|\n8|a|Gout\n8\t1\t5\tGout\tD\n"
    )
    (first, gold), (second, [only]) = read_annotated(path)
    assert first.text == "A|B gout. No asthma."
    assert [(first.text[a.start : a.end], a.id) for a in gold] == [
        ("gout", "D1"),
        ("asthma", "D2|D3"),
    ]
    assert second.text[only.start : only.end] == "Gout"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("TY  - JOUR\nTI  - A\nER  - \nTY  - JOUR\nAB  - Cut sh", "line 4: .*cut short"),
        ("TY  - JOUR\nTI  - A\nER  - \nPMID- 1\nTI  - B\n", "line 4: MEDLINE records follow"),
        ("1|t|A\n1|a|B\n2|a|C\n", r"line 3: expected ID\|t\|"),
        ('{"text": "a"}\n{"text": \n', "line 2: this is not valid JSON"),
        ('{"text": "a"}\n[1]\n', "line 2: each record must be an object"),
        ('{"text": "\\ud800"}\n', "line 1: a value cannot be read"),
        ('{"text": "a", "b": ' + "[" * 101 + "]" * 101 + "}", "nested deeper"),
        ('{"text": "a", "b": ' + "[" * 99_999 + "]" * 99_999 + "}", "nested deeper"),
        (gzip.compress(b"id,text\n1,a\n")[:-9], "cut short or damaged"),
        ("@article{a,\n title = {B}}", "BibTeX cannot be read"),
        ('"TITLE","Gout"\n"AUTHOR NAMES","Li D."\n', "a field on each row"),
        ("1. Eye. 2019;3:1.\n\nGout.\n\nNg A.\n\nPMID: 123\n", 'in the format "PubMed"'),
        ("<!DOCTYPE html><html>Sign in</html>", "web page"),
        ("<?xml version='1.0'?><rss/>", "<rss> is not a known export"),
        (b"%PDF-1.7", "PDF cannot be read"),
        (b"\0\1\2" * 99, "not text"),
        (b"", "empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_read_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "word " * 300,
        "id,text\n1," + "x" * 2000,
        'id,text\n1,"' + "x\n" * 2000,
        "TY  - JOUR\n" + "KW  - \n" * 2000,
    ],
    ids=["text", "line", "cell", "fields"],
)
def test_a_record_past_the_limit_is_refused(read, monkeypatch, content):
    for module in ("io.source", "io.delimited", "documents.formats.tagged"):
        monkeypatch.setattr(f"ontolift_loaders.{module}.MAX_RECORD", 1000)
    with pytest.raises(InputError, match="longer than the limit"):
        read(content, "file.csv" if content.startswith("id") else "file")


def test_tagged_records_survive_lost_separators_and_word_processors(read, samples):
    ris = (samples / "endnote.ris").read_text("utf-8")
    medline = (samples / "pubmed.nbib").read_text("utf-8")
    assert fields(read(ris.replace("ER  - \n", "", 1))) == EXPECTED
    assert fields(read(ris.replace("  - ", " - "))) == EXPECTED
    assert fields(read(ris.replace("  - ", "\xa0 – "))) == EXPECTED
    assert fields(read(medline.replace("\n\n", "\n"))) == EXPECTED
    assert fields(read(medline.replace("\n", "\n\n"))) == EXPECTED
    assert fields(read(("\ufeff" + ris) * 2)) == EXPECTED * 2


def test_a_number_is_a_pmid_only_where_the_database_says_so(read):
    records = ["DB  - Embase\nAN  - 61234567", "DB  - Medline\nID  - 887", "C2  - 3123456"]
    documents = read("".join(f"TY  - JOUR\n{record}\nER  - \n" for record in records))
    assert [document.pmid for document in documents] == [None] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", [0, source.BLOCK - 1, 10 * source.BLOCK])
@pytest.mark.parametrize("ending", ["© 2020", "±", "Peñalver’s 5 µg"])
def test_a_late_first_accent_decides_the_encoding(read, encoding, padding, ending):
    text = "a" * padding + ending
    assert read(text.encode(encoding))[0].body == text


@pytest.mark.parametrize("padding", [0, 1, 70_000])
@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_mixed_encodings_are_refused_at_the_line_that_is_not_utf8(read, encodings, padding):
    first, last = ("Ménière\n".encode(encoding) for encoding in encodings)
    line = 1 if encodings[0] == "cp1252" else padding + 2
    with pytest.raises(InputError, match=rf"line {line}: .*`encoding=`"):
        read(first + b"a\n" * padding + last)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Астма", "cp1251"), ("Άσθμα", "cp1253"), ("心肌梗死", "gb18030"), ("Crohn’s", "mac-roman")],
)
def test_other_encodings_are_refused_until_they_are_named(read, text, encoding):
    content = f"Notes\n{text}".encode(encoding)
    with pytest.raises(InputError, match=r"line 2: .*`encoding=`"):
        read(content)
    assert read(content, encoding=encoding)[0].body == f"Notes\n{text}"


@pytest.mark.parametrize("line", ["ER", "ER - positive"])
def test_a_line_of_an_abstract_does_not_end_a_ris_record(read, line):
    record = f"TY - JOUR\nAB - Tumours were\n{line}\nor not.\nPY - 2001\nER\n\n"
    expected = (f"Tumours were {line} or not.", 2001)
    assert [(d.abstract, d.year) for d in read(record * 2)] == [expected] * 2


def test_bioc(read):
    passages = [
        ("front", "Gout"),
        ("abstract", "It hurts."),
        ("paragraph", "A lot."),
        ("ref", "Ng"),
    ]
    content = "".join(
        f'<passage><infon key="type">{kind}</infon><text>{text}</text></passage>'
        for kind, text in passages
    )
    [document] = read(f"<collection><document><id>7654321</id>{content}</document></collection>")
    assert (document.id, document.pmid) == ("7654321", None)
    assert (document.title, document.abstract, document.body) == ("Gout", "It hurts.", "A lot.")


def test_a_pubmed_deletion_is_a_record_in_its_place_and_otherwise_a_warning(tmp_path, caplog):
    (path := tmp_path / "update.xml").write_text(
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>5</PMID></MedlineCitation>"
        "</PubmedArticle><DeleteCitation><PMID>3</PMID></DeleteCitation></PubmedArticleSet>"
    )
    revised, deletion = Inputs.of(path).records()
    assert (revised.from_pubmed, deletion.pmids) == (True, ("3",))
    assert list(read_documents(path)) == [revised]
    assert "withdraws 1 PubMed record" in caplog.text


def test_folders_are_read_in_natural_order_without_clutter(tmp_path, caplog):
    (tmp_path / "more").mkdir()
    for name in ["p10.txt", "p2.txt", "more/a.txt", ".DS_Store", "~$a.xlsx", "paper.PDF"]:
        (tmp_path / name).write_text("Gout")
    assert [path.stem for path in document_files(tmp_path)] == ["a", "p2", "p10"]
    assert "paper.PDF" in caplog.text
    with pytest.raises(InputError, match="no such file"):
        document_files([tmp_path, tmp_path / "absent.csv"])


def test_a_pipe(tmp_path, samples):
    os.mkfifo(pipe := tmp_path / "pipe")
    content = (samples / "pubmed.nbib").read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert fields(read_documents(pipe)) == EXPECTED


def test_text_formats_import_no_heavy_library(samples):
    script = (
        "import sys; from ontolift_loaders.documents import read_documents;"
        "assert len(list(read_documents(sys.argv[1:]))) == 4;"
        "assert not {'lxml', 'polars', 'pyarrow', 'numpy'} & set(sys.modules)"
    )
    files = [samples / "records.csv", samples / "records.jsonl"]
    subprocess.run([sys.executable, "-c", script, *files], check=True)


@pytest.mark.parametrize(
    "export",
    [
        "Record #1 of 2\nID: CN-01\nTI: Zinc\n\nRecord #2 of 2\nID: CN-02\nTI: Gout\n",
        "Scopus\nEXPORT DATE: 01 May 2024\n\nNg A.\nZinc\nSOURCE: Scopus\n",
        "RT Journal Article\nA1 Ng, A\nT1 Zinc\n\nRT Journal Article\nT1 Gout\n",
        "Reference Type:  Journal Article\nRecord Number: 1\nTitle: Zinc\n",
    ],
)
def test_an_export_in_plain_text_is_not_taken_for_one_document(read, export):
    with pytest.raises(InputError, match="Export the records as RIS"):
        read(export, "export.txt")


def test_decisions_that_went_through_zotero_are_found(read):
    note = "<p>RAYYAN-INCLUSION: {&quot;Ana&quot;=&gt;&quot;Included&quot;}</p>"
    [document] = read(
        f"TY  - JOUR\nTI  - Zinc\nKW  - ✅ include\nKW  - gout\nN1  - {note}\nER  - \n"
    )
    assert (document.keywords, document.extras["decision"]) == (("gout",), "included")
