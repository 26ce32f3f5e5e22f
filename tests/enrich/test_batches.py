"""What speed must not change: compiled or not, as objects or as JSON, alone or in a batch."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ontolift import Enricher, enrich_corpus, write_enriched
from ontolift._support import kernels, table
from ontolift._support.hashes import first_places
from ontolift._support.table import Table
from ontolift.concept_uses import ConceptUses
from ontolift.enrich.compiling import compile_kernels
from ontolift.enrich.matching import assertion
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.text.word_lists import listed_phrases

PIECES = [
    *("Parkinson disease (PD)", "PD", "PDs", "MS", "cold", "optic neuritis", "heart attack"),
    *("mitral valve stenosis [MS]", "aspirin", "pnuemonia", "asthma", "fever", "Sjögren's"),
    *("no", "NO", "without", "possible", "was absent", "her mother had", "and", "or", "the"),
    *(
        '"',
        "\\",
        "}\n",
        ',"name":',
        "(",
        ")",
        ",",
        ".",
        ":",
        "-",
        "- ",
        "\n",
        "\n\n",
        "½",
        "😀",
        "İ",
    ),
    *("as- pirin", "Rating Scale", "1.5", "sulfate", "\x01", "\t", "€"),
]
SETTINGS = [
    {},
    {"strategy": "add", "wsd": "all", "depth": "all"},
    {"strategy": "only", "min_confidence": 0.9, "codes": "all"},
    {"preset": "thesis", "explain": True},
    {
        "explain": True,
        "types": "DISO",
        "blocked_terms": ["fever"],
        "extra_terms": {"the": "parkinson"},
    },
    {"parents": "one", "decay": 0.5},
]


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(0)
    return [
        "".join(
            piece + chance.choice(["", " ", " ", " "]) for piece in chance.choices(PIECES, k=size)
        )
        for size in [*range(40), *range(40)]
    ]


def lines(enricher, texts):
    return [document.to_json() for document in enricher.enrich(texts)]


def written(graph, texts, folder, **settings):
    records = [{"id": "1", "text": text} for text in texts if text.strip()]
    enrich_corpus(records, folder / "out.jsonl", graph=graph, **settings)
    return (folder / "out.jsonl").read_bytes().split(b"\n")


@pytest.mark.parametrize("settings", SETTINGS)
def test_kernels_give_the_same_compiled_and_as_python(
    graph, texts, settings, monkeypatch, tmp_path
):
    monkeypatch.setattr(kernels, "_patience", float("inf"))
    as_python = written(graph, texts, tmp_path, **settings)
    kernels.compile_from_now_on()
    assert written(graph, texts, tmp_path, **settings) == as_python
    assert sum(b'"concepts"' in line for line in as_python) > 30


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_file_has_the_json_of_each_document_alone(graph, texts, settings, tmp_path):
    records = [{"id": "1", "text": text, "tokens": 5} for text in texts if text.strip()]
    enrich_corpus(records, tmp_path / "out.jsonl", graph=graph, **settings)
    enricher = Enricher(graph, **settings)
    alone = [line for record in records for line in lines(enricher, [record])]
    assert (tmp_path / "out.jsonl").read_bytes().split(b"\n")[:-1] == alone


@pytest.mark.parametrize("settings", SETTINGS)
def test_parquet_is_the_same_from_parts_and_from_documents(graph, texts, settings, tmp_path):
    records = [{"id": "1", "text": text, "tokens": 5} for text in texts if text.strip()]
    enrich_corpus(records, tmp_path / "parts.parquet", graph=graph, **settings)
    write_enriched(Enricher(graph, **settings).enrich(records), tmp_path / "whole.parquet")
    assert (tmp_path / "parts.parquet").read_bytes() == (tmp_path / "whole.parquet").read_bytes()


@pytest.mark.parametrize("settings", SETTINGS[:-1])
def test_a_classifier_gets_the_same_columns_with_and_without_objects(graph, texts, settings):
    enricher = Enricher(graph, **settings)
    documents = list(enricher.enrich(texts))
    expected = ConceptUses.of(documents)
    given = enricher.assembler.concept_uses(enricher.linker.link(documents))
    assert len(expected.rows) > 100
    for column in ("rows", "starts", "ends"):
        assert getattr(given, column).tolist() == getattr(expected, column).tolist()
    assert [given.chains[at] for at in given.chain] == [
        expected.chains[at] for at in expected.chain
    ]
    assert [(one.name, one.concepts, one.confidence) for one in given.mentions] == [
        (one.name, one.concepts, one.confidence) for one in expected.mentions
    ]


def test_threads_and_full_tables_change_no_result(graph, texts, monkeypatch):
    expected = lines(Enricher(graph), texts)
    monkeypatch.setattr(table, "_LIMIT", 5)
    enricher = Enricher(graph)
    with ThreadPoolExecutor(4) as pool:
        assert [one.to_json() for one in pool.map(enricher.enrich_text, texts)] == [
            b'{"id":"1",' + line.partition(b",")[2] for line in expected
        ]


def test_enriching_needs_only_the_kernels_that_a_load_compiles(graph, texts, monkeypatch, tmp_path):
    real, calls = kernels.compiled, set()

    def noting(function):
        def call(*arguments):
            calls.add((function, tuple(map(real(function).typeof_pyval, arguments))))
            return real(function)(*arguments)

        return call if ".graph." not in function.__module__ else real(function)

    monkeypatch.setattr(kernels, "compiled", noting)
    monkeypatch.setattr(table, "_LIMIT", 0)
    compile_kernels()
    ahead = set(calls)
    for settings in SETTINGS:
        enricher = Enricher(graph, **settings)
        lines(enricher, texts), lines(enricher, [""]), lines(enricher, ["MS"])
        written(graph, texts, tmp_path, **settings), written(graph, ["a"], tmp_path, **settings)
    assert calls == ahead


def test_a_rule_is_only_spared_the_places_where_it_would_do_nothing(graph, monkeypatch):
    chance = random.Random(1)
    cues = [
        " ".join(chance.choice(word.split("|")) for word in phrase.removesuffix(" $").split())
        for phrases in listed_phrases("assertion").values()
        for phrase in phrases * 3
    ]
    names = ["fever", "asthma", "heart and kidney disease", "graft-versus-host or heart disease"]
    others = "was were any of in the , . : - and or clearly signs new mother had kidney".split()
    pieces = [cues, names, names, others, others]
    texts = [" ".join(chance.choice(chance.choice(pieces)) for _ in range(12)) for _ in range(3000)]
    spared = lines(Enricher(graph), texts)
    assert sum(b'"negated":true' in line for line in spared) > 500

    monkeypatch.setattr(assertion, "triggers_in", lambda batch: np.arange(len(batch.words.numbers)))
    monkeypatch.setattr(Dictionary, "may_join", lambda _, words, pairs: np.ones(len(pairs), bool))
    assert lines(Enricher(graph), texts) == spared


@pytest.mark.parametrize("size", [0, 1, 2, 50, 5000])
@pytest.mark.parametrize("highest", [5, 2**64])
def test_guessing_finds_the_places_that_bisection_finds(size, highest):
    chance = np.random.default_rng(size)
    keys = np.sort(chance.integers(0, highest, size, np.uint64).repeat(chance.integers(1, 4, size)))
    wanted = np.concatenate([keys[:99], chance.integers(0, 2**64, 99, np.uint64)])
    assert first_places(wanted, keys).tolist() == keys.searchsorted(wanted).tolist()


def test_a_table_agrees_with_a_dictionary():
    chance, known, computed = np.random.default_rng(0), Table(), []

    def doubled(values):
        computed.extend(values)
        return [2 * value for value in values]

    for size in (0, 1, 10, 1000, 1000):
        keys = chance.integers(0, 700, size).astype(np.uint64)
        numbers = known.numbers(keys, lambda new, keys=keys: keys[new].tolist())
        assert known.column(doubled, numbers, int).tolist() == (2 * keys).tolist()
    assert len(computed) == len(set(computed))


def test_a_table_survives_an_error_in_filling_it():
    known, keys = Table(), np.array([7, 0, 7], np.uint64)
    with pytest.raises(ZeroDivisionError):
        known.numbers(keys, lambda new: (1 // key for key in keys[new].tolist()[::-1]))
    assert [known.values[at] for at in known.numbers(keys, lambda new: keys[new])] == [7, 0, 7]
