import numpy as np
import pytest

from ontolift import read_labelled
from ontolift.classify.labels import (
    LabelError,
    find_classes,
    parse_label,
    require_enough,
)
from ontolift.workflows.label_sources import column_labels
from ontolift_loaders.documents import Document

TITLE = "Off-label use of drugs in children: a survey of twelve hospitals"


def encoded(cells, positive=None):
    labels = [parse_label(cell) for cell in cells]
    classes = find_classes(labels, positive)
    return classes, classes.encode(labels).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        (1, 1, 0),
        ("1.0", " 1 ", "0,0"),
        ("+1", "1", "-1"),
        ("1.00E+00", "１", "0"),
        (True, "TRUE", False),
        ("Yes", "y", "NO"),
        ("Included", "include", "Excluded"),
        ("relevant", "1", "Not  relevant"),
        ("keep", "keep", "excluded"),
    ],
)
def test_the_positive_class_is_known_by_its_spelling(cells):
    classes, y = encoded(cells)
    assert (classes.task, y) == ("binary", [1, 1, 0])


def test_of_two_other_names_the_rarer_is_positive_unless_one_is_named():
    assert encoded(["cat", "dog", "Dog"])[1] == [1, 0, 0]
    assert encoded(["cat", "dog", "Dog"], positive="DOG")[1] == [0, 1, 1]
    classes, y = encoded(["yes", "maybe", "no"], positive="yes")
    assert (classes.names, y) == (("not yes", "yes"), [1, 0, 0])


@pytest.mark.parametrize("cell", [None, "", "  ", "NA", float("nan"), ";"])
def test_an_empty_label_is_no_label(cell):
    assert parse_label(cell) is None


def test_many_classes_and_several_labels():
    classes, y = encoded(["b", "A", "a", "c"])
    assert (classes.task, y) == ("multiclass", [1, 0, 0, 2])
    classes, y = encoded(["a; b", ["b"], "b|A", []])
    assert (classes.task, y) == ("multilabel", [[1, 1], [0, 1], [1, 1], [0, 0]])


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["a", "b", "A, b"], ("A", "b")),
        (["['a']", "[]", """['a', "b, c", 3]"""], ("a", "b, c", "3")),
        (["Neoplasms", "Neoplasms, Glandular"], ("Neoplasms, Glandular",)),
    ],
)
def test_lists_as_people_and_pandas_write_them(cells, last):
    documents = [Document(id="1", extras={"label": cell}) for cell in cells]
    assert column_labels(documents, "label")[-1] == last


@pytest.mark.parametrize("cells", ["012" * 3, ("positive", "negative", "neutral")])
def test_three_classes_may_include_names_for_yes_and_no(cells):
    assert encoded(cells)[0].task == "multiclass"


def test_a_test_set_may_spell_its_labels_otherwise():
    classes, _ = encoded(["1", "0"])
    assert classes.encode([("Excluded",), ("yes",)]).tolist() == [0, 1]
    with pytest.raises(LabelError, match='"maybe" is not among'):
        classes.encode([("maybe",)])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["yes", "Included"], "one class"),
        (["0", "no"], "one class"),
        (["cat", "Cat"], "one class"),
        ([], "No record has a label"),
        (["Yes", "No", "Maybe"], '"Maybe".*positive=Yes'),
        (["1", "0", "?"], r'"\?"'),
        (["1", "1", "0", "2"], 'task: "2"'),
        (["0", "-1"], "one class"),
        (["1", "0", "-1"], "irrelevant or unseen"),
        (["1", "1", "0", "0", "0"], 'Too few examples: "1" has 2'),
        (list("abcdefg"), "Too few examples"),
    ],
)
def test_unusable_labels_get_a_message(cells, message):
    def check():
        classes, y = encoded(cells)
        require_enough(classes, np.array(y))

    with pytest.raises(LabelError, match=message):
        check()


def test_the_column_is_found_in_any_case_or_the_others_are_named():
    documents = [Document(id="1", extras={"Label Included": "1"}), Document(id="2")]
    assert column_labels(documents, "label_included") == [("1",), None]
    with pytest.raises(LabelError, match="other columns are Label Included"):
        column_labels(documents, "decision")


@pytest.mark.parametrize(
    ("usual", "stray"),
    [
        (("Include", "Exclude"), "Include | Exclude"),
        (("1", "0"), "1;0"),
        (("1", "0"), "1, 0"),
        (("Y", "N"), "?"),
        (("trial", "cohort"), "cohrot"),
        (("trial", "cohort"), "[]"),
        (("trial", "cohort", "review"), "trial; review"),
    ],
)
def test_a_stray_cell_is_named_and_never_changes_the_task(usual, stray):
    cells = [*usual * 8, stray]
    rows = [{"id": f"r{n}", "title": f"Paper {n}", "label": cell} for n, cell in enumerate(cells)]
    with pytest.raises(LabelError, match=f"in record r{len(cells) - 1}\\."):
        read_labelled(rows)
    assert read_labelled(rows, positive=usual[0]).classes.task == "binary"


def test_reviewers_who_often_disagree_do_not_make_several_labels():
    with pytest.raises(LabelError, match='"yes; no"'):
        encoded(["yes", "no", "yes; no"] * 20)
    assert encoded(["yes; Include", "no; no", "no"])[1] == [1, 0, 0]
    with pytest.raises(LabelError, match="both classes"):
        encoded("10")[0].encode([("1", "0")])


def test_lists_and_a_fair_share_of_cells_do_make_several_labels():
    assert encoded([["a"], ["b"]] * 9 + [["a", "b"]])[0].task == "multilabel"
    assert encoded(["a", "b"] * 9 + ["a; b"] * 3)[0].task == "multilabel"
    assert encoded(["0", "1", "2", "0; 1"] * 3)[0].task == "multilabel"
    assert encoded(list("anybcd") * 3)[0].task == "multiclass"


def others(years=range(2000, 2006)):
    return [{"title": f"Filler {y}", "year": y, "label": y % 2, "id": f"f{y}"} for y in years]


def test_duplicates_merge_into_the_longer_and_stay_relevant():
    rows = [
        {"id": "1", "title": TITLE, "abstract": "Short.", "label": "1"},
        {"id": "9", "title": TITLE.upper().replace(":", " -"), "abstract": "Longer.", "label": "0"},
        {"id": "1", "title": "Another file also counts from 1", "label": "0"},
        {"id": "5", "title": "Nobody has screened this", "label": ""},
    ]
    data = read_labelled(rows, others())
    assert [document.id for document in data.documents[:3]] == ["9", "1", "f2000"]
    assert data.y[:2].tolist() == [1, 0]
    assert data.warnings == ('Copies of these have different labels, and each counts as "1": 9.',)
    tested = data.read_alike(rows[:1], None)
    assert data.without_copies_in(tested).documents == data.documents[1:]


def test_the_year_filter():
    rows = [*others(range(1990, 2010)), {"title": "Undated", "label": 1}]
    kept = read_labelled(rows, min_year=1995, max_year=2002).documents
    assert [document.year for document in kept] == list(range(1995, 2003))
    with pytest.raises(LabelError, match="1990 to 2009"):
        read_labelled(rows, min_year=2020)
