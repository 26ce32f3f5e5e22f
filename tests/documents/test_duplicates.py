import csv
from dataclasses import replace

import networkx as nx
import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolift_loaders.documents import Document, read_documents
from ontolift_loaders.documents.duplicates import (
    MAX_RECORDS,
    deduplicate,
    duplicate_groups,
    find_duplicates,
    merged,
)
from ontolift_loaders.errors import OntoliftError

LONG = "Interferon-β in Sjögren's syndrome: a randomised trial"
OTHER = "Quality of life in primary ciliary dyskinesia"
ABSTRACT = "We followed 40 children with dry eyes for 2 years and measured their tears. " * 3
ERRATUM = "The original version of this article misspelled the name of one of its authors. " * 3
PAPER = {"authors": "Ng, A; Oz, B", "journal": "Eye Research", "volume": "12", "pages": "410-418"}


def record(title, pmid=None, doi=None, year=None, abstract="", id="", **extras):
    return Document(
        id=id, title=title, pmid=pmid, doi=doi, year=year, abstract=abstract, extras=extras
    )


def paper(title=LONG, year=2019, **changes):
    return record(title, year=year, **PAPER | changes)


def poster(title, **changes):
    return paper(title, **{"pages": "S12", "doi": "10.1/supplement"} | changes)


@pytest.mark.parametrize(
    ("a", "b", "rule"),
    [
        (record("A", "1", "10.1/a"), record("B", "1", "10.1/b"), "PMID"),
        (record("Erratum", doi="10.1/A"), record("Erratum", doi="10.1/a"), "DOI"),
        (record("", doi="10.1/a"), record(LONG, doi="10.1/a"), "DOI"),
        (record(LONG, doi="10.1/a"), record(LONG + " in Wales", doi="10.1/a"), "DOI"),
        (paper("Dry eye"), paper("Dry Eye."), "citation"),
        (paper("Anaemia in paediatric gout"), paper("Anemia in pediatric gout"), "citation"),
        (paper(), paper("Interferon beim Sjögren-Syndrom", journal="Eye Res"), "citation"),
        (paper(), paper(authors="Ng A, Oz B.", pages="410-8", volume="12 Pt 2"), "citation"),
        (paper(), paper(volume="21"), "citation"),
        (paper(), paper(authors="Dry Eye Study Group"), "citation"),
        (paper(), paper(pages="", volume="", journal="Eye research (Leeds)"), "title"),
        (paper(), paper(pages="08-Sep"), "title"),
        (
            paper(abstract=ABSTRACT),
            paper(year=2018, pages="1-9", volume="", abstract=ABSTRACT),
            "title",
        ),
        (
            record(LONG),
            record("INTERFERON BETA IN <i>SJOGREN’S</i> SYNDROME - A RANDOMISED TRIAL."),
            "title",
        ),
        (record(LONG, year=2019), record(f"[{LONG}]. [German] [12 refs]", year=2019), "title"),
        (
            record("儿童干燥综合征的随机双盲对照试验"),
            record("儿童干燥综合征的随机双盲对照试验。"),
            "title",
        ),
        (
            record("Dry eye", abstract=ABSTRACT),
            record("Dry Eye.", abstract=ABSTRACT + "© X"),
            "title",
        ),
        (record("Dry eye", id="7"), record("Dry eye in children", id="7"), "title"),
        ("Gout hurts.", "GOUT  hurts", "text"),
    ],
)
def test_duplicates(a, b, rule):
    for ordered in ([a, record(OTHER), b], [b, record(OTHER), a]):
        assert find_duplicates(ordered).matches == [(0, 2, rule)]


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (record(LONG, "1"), record(LONG, "2"), "different PMIDs"),
        (record(LONG, doi="10.1/a"), record(LONG, doi="10.1/b"), "different DOIs"),
        (record(LONG, year=2010), record(LONG, year=2015), "different years"),
        (record(LONG, year=2010), record(LONG, year=2011), "too little else"),
        (
            record("Management of gout in adults"),
            record("Management of gout in adults"),
            "too little",
        ),
        (record(LONG, abstract=ABSTRACT), record(LONG, abstract=ERRATUM), "different abstracts"),
        (
            record(LONG, abstract=ABSTRACT),
            record(LONG, abstract=ABSTRACT.replace("40", "95")),
            "different abstracts",
        ),
        (paper(), paper(pages="S112"), "different pages"),
        (paper(), paper(pages="", issue="5 Suppl"), "conference"),
        (
            paper(),
            paper(journal="Eye Research. Conference: Leeds", pages="", volume=""),
            "conference",
        ),
        (
            paper(pages="", volume=""),
            paper(pages="", volume="", journal="Heart"),
            "different journals",
        ),
        (paper(pages="77"), paper(pages="77", authors="Li, C"), "different authors"),
        (paper(pages="CD01", volume=""), paper(year=2020, pages="CD01", volume=""), "too little"),
        (
            paper(LONG + ". Part I", pages="77"),
            paper(LONG + ". Part II", pages="77"),
            "similar titles",
        ),
        (paper(pages="77"), paper(LONG + ": reply", pages="77"), "similar titles"),
        (
            poster("Hypertension after laser surgery"),
            poster("Hypotension after laser surgery"),
            "similar titles",
        ),
        (
            poster("Vaccines against hepatitis A virus"),
            poster("Vaccines against hepatitis B virus"),
            "similar titles",
        ),
        (
            poster("Exercise in people with asthma"),
            poster("Exercise in people with severe asthma"),
            "titles",
        ),
        (record("Notice", abstract=ERRATUM), record("Withdrawn", abstract=ERRATUM), "same text"),
        (record("", "1", abstract=ABSTRACT), record("", "2", abstract=ABSTRACT), "different PMIDs"),
    ],
)
def test_doubtful_pairs_stay_apart_in_one_family(a, b, reason):
    found = find_duplicates([a, record(OTHER), b])
    assert found.groups == [[0], [1], [2]]
    assert found.families == [[0, 2], [1]]
    assert reason in found.doubtful[0].reason


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (record(""), record("")),
        (record("Erratum", year=2020), record("Erratum", year=2020)),
        (record("Erratum", abstract="No abstract."), record("Erratum", abstract="No abstract.")),
        (record("Erratum", abstract=ERRATUM + "Li"), record("Erratum", abstract=ERRATUM + "Wu")),
        (paper("Editorial", pages="1"), paper("Editorial", pages="90")),
        (record("Письмо в редакцию"), record("Письмо в редакцию")),
        (record("儿童干燥综合征的随机对照试验 2020"), record("成人哮喘治疗的系统评价研究 2020")),
        (record(OTHER + " with HER2+"), record(OTHER + " with HER2-")),
        (poster(LONG), poster(OTHER)),
        (record(LONG, id="1"), record(OTHER, id="1")),
    ],
)
def test_different_publications(a, b):
    assert duplicate_groups([a, b]) == [[0], [1]]


def test_links_chain_across_identifiers():
    records = [record("", "1"), record("", "1", "10.1/a"), record(LONG, None, "10.1/a")]
    assert duplicate_groups([*records, record(LONG)]) == [[0, 1, 2, 3]]


@given(st.permutations([record(LONG), paper(), paper(), paper(pages="S3"), paper(pages="S3")]))
def test_a_bare_record_is_no_bridge_between_an_abstract_and_its_paper(records):
    pages = [
        {records[at].extras.get("pages") for at in g} - {None} for g in duplicate_groups(records)
    ]
    assert sorted(map(sorted, pages)) == [["410-418"], ["S3"]]


def test_copies_are_found_among_thousands_with_one_title_and_doi():
    editorials = [paper("Editorial", doi="10.1/x", volume=n, pages=n) for n in range(1, 1001)]
    assert duplicate_groups(editorials * 2) == [[n, n + 1000] for n in range(1000)]


@given(
    st.lists(
        st.builds(
            record,
            st.sampled_from(["", "Erratum", LONG, OTHER]),
            st.sampled_from([None, "1", "2"]),
            st.sampled_from([None, "10.1/a", "10.1/b"]),
        )
    )
)
def test_groups_are_the_components_of_the_matches_and_every_pmid_has_its_own(records):
    found = find_duplicates(records)
    links = nx.empty_graph(len(records))
    links.add_edges_from(pair[:2] for pair in found.matches)
    assert found.groups == sorted(map(sorted, nx.connected_components(links)))
    pmids = [{records[at].pmid for at in group} - {None} for group in found.groups]
    assert all(len(group) <= 1 for group in pmids)
    assert sum(map(len, pmids)) == len(set().union(*pmids))


@pytest.mark.slow
def test_too_many_records_are_refused_before_they_are_compared():
    with pytest.raises(OntoliftError, match="at most 1,000,000"):
        find_duplicates(["text"] * (MAX_RECORDS + 1))
    with pytest.raises(OntoliftError, match="at most 1,000,000"):
        deduplicate(iter(lambda: "endless", None))


@pytest.mark.parametrize("search", ["respiratory", "stroke"])
def test_real_searches_lose_no_publication_and_keep_few_duplicates(data, search):
    folder = data / "duplicates" / search
    documents = list(read_documents(folder / "records_pre_merged.csv"))
    with (folder / "merged_record_ids.csv").open() as file:
        copies = [row["merged_ids"].split(";") for row in csv.DictReader(file)]
    publication = {d.id: d.id for d in documents} | {id: ids[0] for ids in copies for id in ids}
    groups = duplicate_groups(documents)
    assert all(len({publication[documents[at].id] for at in group}) == 1 for group in groups)
    assert len(groups) - len(set(publication.values())) <= 10


def test_merging_keeps_the_longer_and_fills_its_gaps():
    short = Document(id="a", abstract="Cut", pmid="1", keywords=("A",), extras={"label": "1"})
    long = Document(id="b", abstract="All of it", keywords=("B",), extras={"label": ""})
    assert merged([short, long]) == Document(
        id="b", abstract="All of it", pmid="1", keywords=("B", "A"), extras={"label": "1"}
    )


@pytest.mark.parametrize(
    ("column", "fullest", "other", "kept", "conflict"),
    [
        ("included", "0", "1", "1", "included: kept 1, not 0"),
        ("included", False, 1.0, 1.0, "included: kept 1, not False"),
        ("decision", "Excluded", "Maybe", "Maybe", "decision: kept Maybe, not Excluded"),
        ("decision", "Wrong dose", "Include", "Include", "decision: kept Include, not Wrong dose"),
        ("excluded", "yes", "no", "no", "excluded: kept no, not yes"),
        ("cited by", "14", "1", "14", "cited by: kept 14, not 1"),
        ("included", "Yes", "1", "Yes", None),
        ("notes", "Key trial", "Ask Li", "Key trial\nAsk Li", None),
        ("journal", "Eye Res", "Eye Research", "Eye Research", None),
    ],
)
def test_an_inclusion_stands_and_what_gave_way_is_named(column, fullest, other, kept, conflict):
    copies = [
        record("A", **{column.upper(): other}),
        record("A", abstract="B", **{column: fullest}),
    ]
    extras = merged(copies).extras
    assert extras[column] == extras[column.upper()] == kept
    assert extras.get("merge_conflicts") == (conflict and [conflict])


def test_a_second_merge_adds_to_the_account_of_the_first():
    a, b, c = (replace(record(LONG, id=name), file=f"{name}.ris") for name in "abc")
    [first] = deduplicate([a, b]).documents
    [second] = deduplicate([first, c]).documents
    assert second.extras == {"merged_ids": ["b", "c"], "source_files": ["a.ris", "b.ris", "c.ris"]}


@pytest.mark.parametrize(
    ("ours", "theirs", "count"),
    [
        ("Iran", "Iraq", 2),
        ("Austria", "Australia", 2),
        ("symptomatic adults", "asymptomatic adults", 2),
        ("microvascular disease", "macrovascular disease", 2),
        ("adults", "adults [Erratum]", 2),
        ("oedema", "edema", 1),
        ("hospitalised adults", "hospitalized adult", 1),
        ("children", "childen", 1),
    ],
)
def test_one_letter_may_be_a_spelling_or_another_study(ours, theirs, count):
    records = [paper(f"The cost of treating dry eyes in {end}", pages="") for end in (ours, theirs)]
    assert len(duplicate_groups(records)) == count


def test_a_rounded_pmid_does_not_join_unrelated_papers():
    found = find_duplicates([record(LONG, "31000000"), record(OTHER, "31000000")])
    assert (found.groups, found.families) == ([[0], [1]], [[0, 1]])
    assert duplicate_groups([paper(LONG, pmid="7"), paper(OTHER, pmid="7")]) == [[0, 1]]


def test_a_placeholder_pmid_does_not_join_a_short_title_to_another_paper():
    records = [record("Dry eye", "99999999", authors="Li, C"), paper(OTHER, pmid="99999999")]
    assert duplicate_groups(records) == [[0], [1]]


@pytest.mark.parametrize("shared", [{"pmid": "123456"}, {"doi": "10.1000/a"}, {"title": LONG}])
def test_the_sentences_of_one_paper_all_stay_and_share_a_fold(shared):
    texts = ["Tears were measured.", "No child withdrew.", "Tears were measured."]
    found = find_duplicates([shared | {"text": text} for text in texts])
    assert (found.groups, found.families) == ([[0, 2], [1]], [[0, 1, 2]])


@pytest.mark.parametrize("column", ["Autoren", "First Author", "creator", "Revista", "venue"])
def test_authors_and_journals_count_under_other_names(column):
    assert len(duplicate_groups([record(LONG, **{column: name}) for name in ("Ng", "Oz")])) == 2


@pytest.mark.parametrize("authors", ["Ng et al.", "Ng A et al", "Ann Ng and Bo Oz"])
def test_shortened_authors_and_a_databases_name_are_no_objection(authors):
    copies = [
        record(LONG, authors="Ng, A; Oz, B", Source="PubMed"),
        record(LONG, authors=authors, Source="Ovid Embase"),
    ]
    assert duplicate_groups(copies) == [[0, 1]]


@pytest.mark.parametrize(
    ("out", "kept"),
    [("nein", "ja"), ("ineligible", "Eligible"), ("Exclude - duplicate", "Include: RCT")],
)
def test_an_inclusion_stands_in_other_words(out, kept):
    done = deduplicate([paper(abstract=ABSTRACT, decision=out), paper(decision=kept)])
    assert done.documents[0].extras["decision"] == kept
    assert done.conflicts[0].is_of_decisions


def test_frames_and_files_are_read_by_their_columns(tmp_path):
    frame = polars.DataFrame({"id": ["a", "b", "c"], "title": [LONG, OTHER, LONG.upper()]})
    frame.write_csv(path := tmp_path / "found.csv")
    for held in (frame, frame.to_dicts(), path, str(path), [str(path)]):
        assert duplicate_groups(held) == [[0, 2], [1]]
        assert [document.id for document in deduplicate(held).documents] == ["a", "b"]
