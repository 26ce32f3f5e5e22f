"""Texts that teach how treatments and diseases are related, whichever corpus they come from.

Corpora say different things. One that marks only harms says of any other pair just that it is no
harm, so what is known of a pair is a set of the relations that it may have.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ontolift_loaders.documents import Document, read_annotated
from ontolift_loaders.documents.formats.pubtator import START, Annotation
from ontolift_loaders.io import Paths, Source, input_files, open_input
from ontolift_loaders.sentences import NONE, RELATIONS, LabelledSentence, read_sentences

TREATMENT, DISEASE = "TREATMENT", "DISEASE"

Possible = frozenset[str]
ANY = frozenset((NONE, *RELATIONS))
UNRELATED = frozenset([NONE])
HARM = frozenset(["side_effect"])
USE = frozenset(["cure", "prevent"])

_OF_LABEL = {relation: frozenset([relation]) for relation in RELATIONS}
_OF_LABEL |= {"no_cure": _OF_LABEL["cure"], "vague": ANY}
"""A treatment that fails is still one that was used. That it is denied is read apart."""
_OF_PUBTATOR = {"cid": HARM, "positive_correlation": HARM, "negative_correlation": USE}
_OF_PUBTATOR |= {"cause": HARM, "treat": USE, "prevent": _OF_LABEL["prevent"]} | _OF_LABEL
_KINDS = {"chemical": TREATMENT, "chemicalentity": TREATMENT, "drug": TREATMENT}
_KINDS |= {"disease": DISEASE, "diseaseorphenotypicfeature": DISEASE}

_ADE_PAIR = re.compile(r"(\d+)\|(.+)\|([^|]+)\|\d+\|\d+\|([^|]+)\|\d+\|\d+\s*")
_ADE_NONE = re.compile(r"(\d+) NEG (.*)\s*")


class MarkedName(NamedTuple):
    start: int
    end: int
    kind: str
    ids: tuple[str, ...]


class LabelledText(NamedTuple):
    """A sentence or an abstract. Its document's `pmid` names the publication, if that is known."""

    document: Document
    corpus: str
    """The kind of corpus: sentences, ade, pubtator harms or pubtator."""
    names: tuple[MarkedName, ...] = ()
    relations: Mapping[tuple[str, str], Possible] = {}
    """By the ids of a treatment and a disease."""
    others: Possible = UNRELATED
    """What is known of every other pair."""
    label: str | None = None
    """Of the sentence as a whole."""
    annotations: tuple[Annotation, ...] = ()


def read_corpora(paths: Paths, encoding: str | None = None, **columns: Any) -> list[LabelledText]:
    """BioText, tables of sentences, the two files of the ADE corpus, and PubTator files."""
    texts: list[LabelledText] = []
    for path in input_files(paths):
        with open_input(path, encoding) as source:
            head = "" if source.is_workbook else source.decoded_as(source.encoding).head.lstrip()
            first_line = head.partition("\n")[0]
            if _ADE_PAIR.fullmatch(first_line) or _ADE_NONE.fullmatch(first_line):
                texts += _read_ade(source)
            elif START.match(head):
                texts += _read_pubtator(source, path, encoding)
            else:
                texts += map(of_sentence, read_sentences(path, encoding=encoding, **columns))
    return texts


def of_sentence(sentence: LabelledSentence) -> LabelledText:
    possible = _OF_LABEL.get(sentence.label, UNRELATED)
    pairs = dict.fromkeys(product(sentence.treatments, sentence.diseases), possible)
    names = _marked(sentence.text, sentence.treatments, sentence.diseases)
    others = UNRELATED if pairs else UNRELATED | possible
    document = Document(id="", body=sentence.text)
    return LabelledText(document, "sentences", names, pairs, others, sentence.label)


def _marked(
    text: str, treatments: Iterable[str], diseases: Iterable[str]
) -> tuple[MarkedName, ...]:
    """Wherever these names stand. Each is its own id."""
    return tuple(
        MarkedName(*found.span(), kind, (name,))
        for kind, names in ((TREATMENT, treatments), (DISEASE, diseases))
        for name in dict.fromkeys(names)
        for found in re.finditer(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", text)
    )


def _read_ade(source: Source) -> Iterator[LabelledText]:
    """Gurulingappa et al. (2012). Its offsets index abstracts that it does not hold."""
    harms: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for number, line in source.lines():
        if found := _ADE_PAIR.fullmatch(line):
            harms.setdefault((found[1], found[2]), []).append((found[4], found[3]))
        elif found := _ADE_NONE.fullmatch(line):
            harms.setdefault((found[1], found[2].strip()), [])
        elif line.strip():
            problem = "expected a line of DRUG-AE.rel or ADE-NEG.txt. Mend or remove it."
            raise source.error(problem, f"line {number}")
    for (pmid, text), pairs in harms.items():
        names = _marked(text, (drug for drug, _ in pairs), (effect for _, effect in pairs))
        document = Document(id=pmid, pmid=pmid, body=text)
        yield LabelledText(document, "ade", names, dict.fromkeys(pairs, HARM), ANY - HARM)


def _read_pubtator(source: Source, path: Path, encoding: str | None) -> Iterator[LabelledText]:
    """A relation that is neither harm nor use, such as an association, leaves its pair open."""
    stated: dict[str, dict[tuple[str, str], Possible]] = defaultdict(dict)
    for _, line in source.lines():
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) >= 4 and "|" not in cells[0] and not cells[1].isdecimal():
            id_, type_, one, other = cells[:4]
            possible = _OF_PUBTATOR.get(type_.lower(), ANY)
            stated[id_] |= {(one, other): possible, (other, one): possible}
    marked = {possible for pairs in stated.values() for possible in pairs.values()} - {ANY}
    if not marked:
        raise source.error(
            f"it has no relation to learn from. Those that are known: {', '.join(_OF_PUBTATOR)}."
        )
    others = ANY.difference(*marked)
    corpus = "pubtator harms" if marked == {HARM} else "pubtator"
    for document, annotations in read_annotated(path, encoding=encoding):
        names = tuple(
            MarkedName(one.start, one.end, kind, tuple(re.split("[|+,]", one.id)))
            for one in annotations
            if (kind := _KINDS.get(one.type.lower()))
        )
        pairs = stated[document.id]
        yield LabelledText(document, corpus, names, pairs, others, None, tuple(annotations))
