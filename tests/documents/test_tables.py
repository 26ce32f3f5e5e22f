import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolift.enriched import EnrichedDocument, without_enrichment
from ontolift_loaders.documents import Document, read_documents
from ontolift_loaders.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        'id,title,label\n7,"Gout, again",1\n',
        "ID;TITLE;label\n7;Gout, again;1\n",
        "Record ID\tArticle Title\tlabel\n7\tGout, again\t1",
        "id|title|label\n7|Gout, again|1\n",
        'id, title, label\n7, "Gout, again", 1\n',
        "sep=;\nid;title;label\n7;Gout, again;1\n",
        'Search,"title"\n-----\n\nid,title,label,,\n,,,,\n7,"Gout, again",1,,\n\n',
        'id,title,label\n\ufeffid,title,label\n7,"Gout, again",1\n',
    ],
)
def test_tables_as_people_save_them(read, content):
    [document] = read(content, "table.csv")
    assert (document.id, document.title, document.extras) == ("7", "Gout, again", {"label": "1"})


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_comes_back_from_a_text_column(tmp_path_factory, texts, delimiter):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    path = tmp_path_factory.mktemp("any") / "any.csv"
    path.write_bytes(content.getvalue().encode())
    assert [document.body for document in read_documents(path)] == texts


def test_quotes_are_text_in_unquoted_tsv(read):
    titles = ['"Dry" eye', '"Unclosed', "Plain", 'A 5" nail']
    content = "id\ttitle\n" + "".join(f"{n}\t{title}\n" for n, title in enumerate(titles))
    documents = read(content, "table.tsv")
    assert [document.title for document in documents] == titles


def test_repeated_and_missing_ids_and_text_lose_no_record(read):
    documents = read("id,title,label\n1,A,0\n1,B,0\n,C,1\n4,,\n,,1\n", "t.csv")
    assert [document.id for document in documents] == ["1", "1", "t:3", "4", "t:5"]


def test_columns_can_be_named(read):
    content = "Nr,id,Titel,Inhalt,Jahr,title\n5,x,Gicht,Es schmerzt.,03/04/1999,Dr\n"
    [document] = read(content, "t.csv", id="nr", title="Titel", abstract="INHALT", year="Jahr")
    assert (document.id, document.text, document.year) == ("5", "Gicht\n\nEs schmerzt.", 1999)
    assert document.extras == {"id": "x", "title": "Dr"}
    assert list(document.row) == ["Nr", "id", "Titel", "Inhalt", "Jahr", "title"]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("Nr;Werk\n1;Gicht\n", {}, "The columns are: Nr, Werk. Name yours with `title_column=`"),
        ("Nr,Kind\n1,Paper\n2,Abstract\n3,Paper\n", {}, "The columns are: Nr, Kind"),
        ("id,title\n1,A\n", {"abstract": "Summary"}, "no column 'Summary' .* id, title"),
        ('{"a": 1}\n{"b": 2}\n', {}, "The columns are: a, b"),
        ("id,title\n1,A\n2,Gout, again\n", {}, "line 3: the row has 3 cells"),
        ('id,title\n1,"A\n2,B\n3,"C"\n', {}, "line 2: a quoted cell does not end"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(read, content, columns, message):
    with pytest.raises(InputError, match=message):
        read(content, "table.csv", **columns)


def test_a_last_row_that_is_cut_short_is_reported(read, caplog):
    assert len(read("id,title,label\n1,A,1\n2,B", "t.csv")) == 2
    assert "line 3: the last row is cut short" in caplog.text


@pytest.mark.parametrize("cell", ["12345678", "12345678.0", '"12,345,678"', "PMID: 12345678"])
def test_pmids_as_spreadsheets_write_them(read, cell):
    [document] = read(f"pmid,title,abstract\n{cell},A,NA\n", "t.csv")
    assert (document.id, document.pmid, document.abstract) == ("12345678", "12345678", "")


@pytest.mark.parametrize("cell", ["2019.0", "2,019", "2019 Mar-Apr", "1/3/2019", "20190301"])
def test_years_as_spreadsheets_write_them(read, cell):
    assert read(f'title,year\nA,"{cell}"\n', "t.csv")[0].year == 2019


def test_json_values_keep_their_types(read):
    _, document = read('{"id": 1}\n{"id": 2, "text": " a ", "labels": ["x"], "p": NaN, "ok": true}')
    assert (document.id, document.text) == ("2", " a ")
    assert document.extras == {"labels": ["x"], "p": None, "ok": True}


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"title": "Gout", "text": "It hurts."}, "Gout\n\nIt hurts."),
        ({"title": "Gout", "text": "Gout\nIt hurts."}, "Gout\nIt hurts."),
        ({"title": "Gout", "abstract": "It hurts.", "text": "Gout It hurts."}, "Gout It hurts."),
    ],
)
def test_a_title_is_read_once(read, record, text):
    [document] = read(json.dumps(record))
    assert (document.title, document.text) == ("Gout", text)


def test_enriched_output_reads_back_as_its_source(read):
    source = Document(id="1", title="Gout", abstract="It hurts.", keywords=("A", "B"), year=2001)
    enriched = EnrichedDocument(
        id=source.id,
        text=source.text,
        mentions=[],
        hypernyms={},
        tokens=[],
        year=source.year,
        sections=source.sections,
        extras={"label": 1},
    )
    [document] = read(enriched.to_json())
    assert (document.title, document.keywords, document.year) == ("Gout", ("A", "B"), 2001)
    assert (document.text, without_enrichment(document).extras) == (source.text, {"label": 1})
