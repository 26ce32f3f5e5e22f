import csv
import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontolift as ol
from ontolift_loaders.documents import Document, read_documents
from ontolift_loaders.documents.citation import author_names, citation, column_note, split_notes
from ontolift_loaders.documents.columns import as_text
from ontolift_loaders.documents.fields import prose
from ontolift_loaders.documents.ris_writer import ris_record, write_ris

FORMATS = ["jsonl", "ris", "csv", "tsv", "xlsx"]
TITLE = "Zinc lozenges for the common cold in night nurses: a trial"


def ris(**tags):
    return "TY  - JOUR\n" + "".join(f"{tag}  - {text}\n" for tag, text in tags.items()) + "ER  - \n"


def pubmed(*abstracts, deleted=""):
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>Zinc {pmid}"
        f"</ArticleTitle><Abstract><AbstractText>{text}</AbstractText></Abstract></Article>"
        "</MedlineCitation></PubmedArticle>"
        for pmid, text in abstracts
    )
    deletion = deleted and f"<DeleteCitation><PMID>{deleted}</PMID></DeleteCitation>"
    return f"<PubmedArticleSet>{articles}{deletion}</PubmedArticleSet>"


def through(source, folder, *suffixes):
    for number, suffix in enumerate(suffixes):
        ol.convert(source, source := folder / f"step{number}.{suffix}")
    return list(read_documents(source))


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_output_reads_back_the_same(cli, tmp_path, samples):
    (tmp_path / "gold.txt").write_text("123456|t|Gout.\n123456|a|It hurts.\n")
    inputs = [samples, tmp_path / "gold.txt"]
    assert cli("convert", *inputs, "-o", tmp_path / "out.jsonl").code == 0
    before, after = (
        [(d.id, d.text, d.sections, d.year, d.pmid, d.doi) for d in read_documents(paths)]
        for paths in (inputs, tmp_path / "out.jsonl")
    )
    assert after == before


def test_dedupe_merges_across_formats_and_accounts_for_every_record(cli, tmp_path, samples):
    result = cli("convert", samples, "--dedupe", "--report", tmp_path / "merged.jsonl")
    kept, merges = records(result.out), records((tmp_path / "merged.jsonl").read_text("utf-8"))
    assert [record["pmid"] for record in kept] == ["90000001", "90000002"]
    assert "Zn2+" in kept[0]["text"]
    assert len(kept) + len(merges) == 2 * len(list(samples.iterdir()))
    assert all(merge["merged_record"]["title"] for merge in merges)
    assert f"Duplicates merged: {len(merges)} ({len(merges)} by PMID)" in result.err


def test_reading_options(cli, tmp_path):
    table = tmp_path / "t.csv"
    table.write_bytes("Имя,abstract,year\nАстма,Кашель,2001\n".encode("cp1251"))
    options = ["--encoding", "cp1251", "--title-column", "имя", "--sections", "Title,keywords"]
    [record] = records(cli("convert", table, *options).out)
    assert (record["title"], record["abstract"], record["year"]) == ("Астма", "", 2001)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sections", "methods"], "choose from"),
        (["--encoding", "klingon"], "unknown"),
        (["--report", "r.jsonl"], "Add --dedupe"),
        (["--review", "r.csv"], "Add --dedupe"),
        (["--dedupe", "--report", "r.csv", "-o", "r.csv"], "also the output"),
        (["-o", "out.bib"], "cannot write .bib"),
    ],
)
def test_wrong_options(cli, samples, options, message):
    result = cli("convert", samples, *options)
    assert result.code != 0
    assert message in result.err


def test_a_failure_leaves_the_output_and_inputs_alone(cli, tmp_path, samples):
    output, broken = tmp_path / "out.jsonl", tmp_path / "broken.csv"
    output.write_text('{"text": "precious"}')
    broken.write_text('id,title\n1,"A')
    assert "broken.csv, line 2" in cli("convert", samples, broken, "-o", output).err
    assert "also an input" in cli("convert", output, "-o", output).err
    assert output.read_text() == '{"text": "precious"}'


def test_ranked_ris_keeps_the_order_the_notes_and_every_tag(tmp_path, samples):
    first, second = read_documents(samples / "endnote.ris")
    write_ris(tmp_path / "ranked.ris", [(second, "Rank 1"), (first, "Rank 2")])
    ranked = list(read_documents(tmp_path / "ranked.ris"))
    assert [(d.id, d.extras["notes"]) for d in ranked] == [
        ("90000002", "Rank 1"),
        ("90000001", "Rank 2"),
    ]
    assert {("L1", "internal-pdf://1/dry.pdf"), ("KW", "Zinc/ae [Adverse Effects]")} <= set(
        ranked[1].ris
    )


def test_text_cannot_pass_for_a_ris_tag(read):
    [document] = read(ris_record(Document(id="1", title="A\nER  - \nTY  - JOUR"), "x\rER  - "))
    assert document.title == "A ER - TY - JOUR"


@pytest.mark.parametrize(
    "listed", ["Li DK, de la Paz M.", "Li, DK and de la Paz, M.", "Li DK; de la Paz M."]
)
def test_authors_in_a_cell_become_separate_tags(listed):
    record = ris_record(Document(id="1", extras={"Author Names": listed}))
    assert "AU  - Li, DK\nAU  - de la Paz, M.\n" in record


@pytest.mark.parametrize("suffixes", list(product(FORMATS, repeat=2)), ids="-".join)
def test_a_table_comes_through_any_two_formats_whole(tmp_path, suffixes):
    row = {
        "id": "r7",
        "title": "-308G/A and zinc",
        "abstract": "It helped.",
        "text": "The whole  paper.\n\nER  - \nWith “quotes”.",
        "keywords": ["Lymphoma, Large B-Cell, Diffuse"],
        "year": 2020,
        "pmid": "90000001",
        "doi": "10.1000/z",
        "included": "1",
        "Reason (2nd reader)": "=dose: too low",
        "journal": "Colds",
    }
    [document] = through([row], tmp_path, *suffixes)
    assert (document.body, list(document.keywords)) == (row.pop("text"), row.pop("keywords"))
    for column, value in row.items():
        assert as_text(document.extras.get(column) or getattr(document, column)) == str(value)


@pytest.mark.parametrize("suffix", FORMATS)
def test_ris_tags_come_back_from_every_format(tmp_path, suffix):
    tags = {
        "TI": TITLE,
        "AU": "Ng, A",
        "T2": "Colds",
        "J2": "Cds",
        "PY": "2020",
        "DA": "2020/03/01",
    }
    tags |= {"AD": "Leeds", "C1": "include", "LB": "second round", "N1": "Ask Li", "AN": "X1"}
    (tmp_path / "in.ris").write_text(ris(**tags))
    [document] = through(tmp_path / "in.ris", tmp_path, suffix, "ris")
    assert set(tags.items()) <= set(document.ris)


@pytest.mark.parametrize("suffix", FORMATS)
def test_real_exports_come_through_every_format(data, tmp_path, suffix):
    def plain(value):
        return "".join(filter(str.isalnum, prose(as_text(value))))

    def essence(d):
        details = citation(d)
        authors = [plain(name) for name in author_names(details.get("authors", ""))]
        place = [plain(details.get(name)) for name in ("journal", "volume", "issue", "pages")]
        text = plain(d.title + d.abstract + d.body)[: 30_000 if suffix == "xlsx" else None]
        return d.id, text[:20_000], d.year, d.pmid, d.doi, plain(list(d.keywords)), authors, place

    folders = [folder for folder in (data / "exports").iterdir() if folder.is_dir()]
    before, after = list(read_documents(folders)), through(folders, tmp_path, suffix)
    assert len(after) == len(before) > 500
    for old, new in zip(before, after, strict=True):
        assert essence(new) == essence(old), old.file
        held = plain([*map(as_text, new.extras.values()), *(value for _, value in new.ris), new.id])
        held += plain([new.text, new.pmid, new.doi, new.year])
        details = citation(old).values()
        for column, value in [*old.extras.items(), *old.ris]:
            if as_text(value) not in details and column not in ("KW", "AU", "A1", "N1", "SP", "EP"):
                assert plain(value)[:20_000] in held, (old.file, column)


@given(st.text(), st.text() | st.integers(-9, 9) | st.lists(st.text()))
def test_a_column_survives_in_a_note(column, value):
    line = " ".join(column_note(column, value).split())
    assert split_notes(["A note", line]) == ({column: value}, ["A note"])


def test_formats_that_are_read_in_part_are_named(tmp_path, samples):
    done = ol.convert([samples / "endnote.ris", samples / "ovid.xml"], tmp_path / "out.csv")
    assert [warning.partition(",")[0] for warning in done.warnings] == ["Of ovid.xml"]


def test_a_merge_to_ris_keeps_the_tags_of_both_copies_and_the_inclusion(tmp_path):
    first = ris(TI=TITLE, AB="Longer text.", KW="zinc", C1="exclude", DB="PsycINFO", AN="123")
    second = ris(
        T1=TITLE, AU="Ng, A", KW="Colds", C1="include", N1="Ask Li", DB="PubMed", AN="9001"
    )
    (tmp_path / "a.ris").write_text(first)
    (tmp_path / "b.ris").write_text(second)
    done = ol.convert([tmp_path / "a.ris", tmp_path / "b.ris"], tmp_path / "out.ris", dedupe=True)
    [document] = read_documents(tmp_path / "out.ris")
    assert (document.title, document.keywords, document.pmid) == (TITLE, ("zinc", "Colds"), "9001")
    assert {("C1", "include"), ("AU", "Ng, A"), ("N1", "Ask Li")} <= set(document.ris)
    assert document.extras["source_files"] == [str(tmp_path / "a.ris"), str(tmp_path / "b.ris")]
    assert "RIS tag C1: kept include, not exclude" in done.warnings[0]


def test_the_command_and_the_call_write_the_same_and_list_doubtful_pairs(cli, tmp_path):
    table = tmp_path / "search.csv"
    rows = ["1,Ng A,S12,0", "2,Ng A,20-29,0", "3,Ng A,20-9,1"]
    table.write_text(
        "id,authors,pages,included,volume,title\n" + "".join(f"{r},4,{TITLE}\n" for r in rows)
    )
    result = cli(
        "convert", table, "--dedupe", "-o", tmp_path / "a.csv", "--review", tmp_path / "r.csv"
    )
    done = ol.convert(table, tmp_path / "b.csv", dedupe=True)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert [(d.id, d.extras["included"]) for d in read_documents(tmp_path / "b.csv")] == [
        ("1", "0"),
        ("2", "1"),
    ]
    assert "2 (included: kept 1, not 0)" in done.warnings[0]
    assert "1 (search.csv) and 2 (search.csv): the same title, but different pages" in result.err
    [pair] = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert (pair["pages_1"], pair["pages_2"]) == ("S12", "20-29")


@pytest.mark.parametrize("dedupe", [False, True])
def test_pubmed_updates_revise_and_delete_what_came_before(tmp_path, dedupe):
    files = [
        pubmed((1, "The first and longer wording."), (2, "Withdrawn."), (3, "Deleted in error.")),
        pubmed((1, "Corrected."), deleted="3"),
        pubmed((3, "Restored."), deleted="2"),
    ]
    (tmp_path / "pubmed").mkdir()
    for number, content in enumerate(files):
        (tmp_path / "pubmed" / f"n{number}.xml").write_text(content)
    done = ol.convert(tmp_path / "pubmed", tmp_path / "out.jsonl", dedupe=dedupe)
    assert [d.abstract for d in read_documents(tmp_path / "out.jsonl")] == [
        "Corrected.",
        "Restored.",
    ]
    assert "Left out 1 PubMed record that a later file deletes." in done.warnings


def test_an_enriched_file_gives_its_records_back_and_says_what_it_leaves(tmp_path):
    line = {"id": "1", "text": "Gout", "mentions": [], "hypernyms": {}, "tokens": [], "label": 1}
    (tmp_path / "in.jsonl").write_text(json.dumps(line))
    done = ol.convert(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    [record] = records((tmp_path / "out.jsonl").read_text())
    assert (record["text"], record["label"], "mentions" in record) == ("Gout", 1, False)
    assert "without their concepts" in done.warnings[0]
