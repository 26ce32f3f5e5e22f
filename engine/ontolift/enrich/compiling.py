"""Compiling the enricher's kernels ahead of their first use."""

import numpy as np

from ontolift._support.kernels import compile_from_now_on
from ontolift._support.pieces import Pieces, listed, without_repeats
from ontolift._support.table import renumbered
from ontolift.enrich.expansion import arranged
from ontolift.enrich.matching.abbreviations import ShortForms
from ontolift.enrich.matching.chemicals import attached
from ontolift.enrich.matching.coordination import lists_in
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.indexing import index_terms
from ontolift.enrich.matching.triggers import triggers_in
from ontolift.enrich.matching.vocabulary import hash_words
from ontolift.enrich.places import places_as_json
from ontolift.enrich.senses.cues import cued_groups
from ontolift.enrich.senses.vectors import ROW, dots, normalised, word_support


def compile_kernels() -> None:
    """Call each one once. That takes some seconds after an install, and then they are kept."""
    compile_from_now_on()
    texts, nothing = ["heart attack (HA)"], np.zeros(0, np.int64)
    dictionary = Dictionary("normal", index_terms([("heart attack", "1")], "normal"))
    batch = dictionary.find(texts, hash_words(texts, "normal"))
    ShortForms(batch)
    list(lists_in(batch, dictionary))
    dictionary.may_join(batch.words, np.zeros((0, 5), np.int64))
    renumbered(nothing, 0)
    triggers_in(batch)
    attached(nothing, nothing, batch.words.split.codes)
    batch.as_written()
    order, bounds = arranged(batch, 0 * batch.words.numbers, 0 * batch.spans.senses, "add")
    places = places_as_json(batch, Pieces.of([b'"heart attack (HA)"']))
    listed(*without_repeats(Pieces(order, bounds).at(bounds[:1]), 1), b"[]", places)
    vectors, stems = Pieces(np.zeros(0, ROW), nothing), Pieces(np.zeros(0, np.uint64), nothing)
    cued_groups(batch, batch.spans)
    normalised(nothing, np.zeros(0), nothing, nothing, 1)
    dots(nothing, nothing, Pieces(nothing, nothing), vectors)
    word_support(nothing, vectors, nothing, nothing, stems, stems, stems)
