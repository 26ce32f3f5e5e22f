"""What a Python program holds, read as documents."""

import pickle
from pathlib import Path

import numpy
import pandas
import polars
import pytest

from ontolift_loaders.documents import Columns, Document, Inputs, as_documents, read_documents
from ontolift_loaders.errors import OntoliftError

TABLE = {
    "id": [7, None],
    "Title": ["Gout", "Asthma"],
    "abstract": [None, "Wheeze."],
    "n": [1, None],
}


@pytest.mark.parametrize(
    "hold",
    [
        pandas.DataFrame,
        lambda table: pandas.DataFrame(table).convert_dtypes(),
        lambda table: pandas.DataFrame(table).set_index("id"),
        polars.DataFrame,
        polars.LazyFrame,
        lambda table: pandas.DataFrame(table).to_dict("records"),
        dict,
    ],
    ids=["pandas", "pandas NA", "pandas index", "polars", "lazy", "dicts", "lists"],
)
def test_a_frame_is_read_by_its_columns(hold):
    inputs = pickle.loads(pickle.dumps(Inputs.of(hold(TABLE))))
    expected = [("7", "Gout", {"n": 1}), ("2", "Asthma\n\nWheeze.", {"n": None})]
    assert [(d.id, d.text, d.extras) for d in inputs] == expected
    assert list(read_documents(hold(TABLE))) == list(inputs)


@pytest.mark.parametrize("hold", [list, iter, pandas.Series, polars.Series, numpy.array])
def test_texts_may_be_missing(hold):
    assert [d.text for d in as_documents(hold(["Gout", None]))] == ["Gout", ""]


def test_a_lone_string_is_one_text_or_one_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").write_text("From the file")
    assert [d.text for d in as_documents("Acute gout")] == ["Acute gout"]
    assert [d.text for d in as_documents("notes")] == ["From the file"]
    assert [d.text for d in as_documents("notes", files=False)] == ["notes"]
    for typo in ("ntoes", "my search.ris", ["notes", "search.ris"]):
        with pytest.raises(OntoliftError, match=r"no (such )?file"):
            list(as_documents(typo))


def test_kinds_of_record_can_be_mixed_and_others_are_refused():
    given = ["Gout", {"title": "Asthma"}, Document(id="x", title="Fever"), {"text": "Cough"}]
    assert [d.text for d in as_documents(given)] == ["Gout", "Asthma", "Fever", "Cough"]
    with pytest.raises(OntoliftError, match="Record 2 is of type int"):
        list(as_documents(["Gout", 3]))
    with pytest.raises(OntoliftError, match="The columns are: a"):
        list(as_documents(polars.DataFrame({"a": [1]})))


def test_a_stream_remembers_its_files_and_how_to_read_them(tmp_path):
    (path := tmp_path / "t.csv").write_text("name,abstract\nGout,It hurts.\nAsthma,Wheeze.\n")
    documents = read_documents(path, Columns(title="name"), sections="title")
    inputs = pickle.loads(pickle.dumps(Inputs.of(documents)))
    assert (inputs.paths, [d.text for d in inputs]) == ([path], ["Gout", "Asthma"])
    assert next(documents).file == str(path)
    assert [d.text for d in Inputs.of(documents)] == ["Asthma"]


def test_the_other_shapes_of_a_pandas_frame_keep_their_rows_and_ids():
    frame = pandas.DataFrame({"id": [7, 9], "year": [2001, 2002], "text": ["Gout", "Asthma"]})
    shapes = (frame.to_dict(), frame.itertuples(), frame.set_index(["year", "id"]))
    for given in (*shapes, frame.set_index("id").text):
        assert [(d.id, d.text) for d in as_documents(given)] == [("7", "Gout"), ("9", "Asthma")]


def test_columns_may_be_a_dict():
    [document] = read_documents([{"name": "Gout"}], {"title": "name"})
    assert document.title == "Gout"


def test_json_with_a_list_for_each_column_gives_its_rows(read):
    written = '{"id": [7, 9], "title": ["Gout", "Asthma"]}'
    assert [(d.id, d.title) for d in read(written, "t.json")] == [("7", "Gout"), ("9", "Asthma")]


def test_the_json_that_pandas_writes_by_default_gives_its_rows(read):
    written = pandas.DataFrame({"id": [7, 9], "title": ["Gout", "Asthma"]}).to_json()
    assert [(d.id, d.title) for d in read(written, "t.json")] == [("7", "Gout"), ("9", "Asthma")]
