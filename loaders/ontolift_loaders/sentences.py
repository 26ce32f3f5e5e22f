"""Sentences that are labelled with a relation between a treatment and a disease.

They come from a user's table, or from the BioText corpus of Rosario and Hearst (2004), which has a
tagged sentence, `||` and a label on each line.
"""

import html
import logging
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ontolift_loaders.io import Paths, Source, input_files, open_input, plain_name, read_table
from ontolift_loaders.phrasing import counted

log = logging.getLogger(__name__)

RELATIONS = ("cure", "prevent", "side_effect")
NONE = "none"

_OTHER_NAMES = {
    "cure": "cures treat treats treatment TREAT_FOR_DIS",
    "prevent": "prevents prevention",
    "side_effect": "side_effects SIDE_EFF adverse_effect adverse_event",
    "no_cure": "TREAT_NO_FOR_DIS",
    "vague": "",
    "disease_only": "only_disease DISONLY",
    "treatment_only": "only_treatment TREATONLY",
    NONE: "irrelevant uninformative non_informative no_relation other",
}
LABELS = tuple(_OTHER_NAMES)
"""The eight of Rosario and Hearst (2004). All but `NONE` are informative."""

_LABEL_OF = {
    plain_name(name): label
    for label, others in _OTHER_NAMES.items()
    for name in (label, *others.split())
}

TEXT_COLUMNS = ("sentence", "sentences", "text")
LABEL_COLUMNS = ("label", "relation", "class")
UNRESOLVED = "TO_SEE"

_LINE = re.compile(r"(?P<text>.*)\|\|\s*(?P<label>\w+)\s*")
_TAG = re.compile(r"< ?/?(?:(?:DIS|TREAT)(?:ONLY|_[A-Z_]+)?|TO_SEES?) ?>|< ?TREATONLY")
"""The corpus has one tag that never closes."""
_TAGGED = [re.compile(rf"<{tag}\w*>(.*?)< ?/{tag}") for tag in ("TREAT", "DIS")]
_ESCAPE = re.compile(r"& # (\d+) ;")
_OPENING_QUOTE, _CLOSING_QUOTE = re.compile("`` ?"), re.compile(" ?''")
_TOKENISER_SPACE = re.compile(r"(?<=[(\[]) | (?=[)\],;:%?!]|\.(?!\d)|'s?(?!\w)|n't\b|-[^\W\d])")


class LabelledSentence(NamedTuple):
    text: str
    label: str
    """One of `LABELS`."""
    treatments: tuple[str, ...] = ()
    diseases: tuple[str, ...] = ()
    """The names that the label is about, as the text has them, if they were given."""


def label_named(name: str) -> str | None:
    return _LABEL_OF.get(plain_name(name))


def read_sentences(
    paths: Paths,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
) -> Iterator[LabelledSentence]:
    roles = {
        "sentence": (text_column,) if text_column else TEXT_COLUMNS,
        "label": (label_column,) if label_column else LABEL_COLUMNS,
        "treatment": ("treatment_text", "treatment", "drug"),
        "disease": ("disease_text", "disease"),
    }
    for path in input_files(paths):
        with open_input(path, encoding) as source:
            for place, tagged, name, *named in _records(source, roles):
                # A table may have been made from the corpus, tags and all.
                if not (text := plain_sentence(tagged)):
                    raise source.error("the sentence is empty. Fill it in or remove it.", place)
                if not (label := label_named(name)):
                    fault = f"{name!r} is not a label" if name else "no label"
                    raise source.error(f"{fault}. Use one of {', '.join(LABELS)}.", place)
                names = [
                    tuple(filter(None, map(plain_sentence, [*tag.findall(tagged), given])))
                    for tag, given in zip(_TAGGED, named, strict=True)
                ]
                yield LabelledSentence(text, label, *names)


def _records(source: Source, roles: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    if not source.is_workbook:
        # The corpus was published with a few garbled letters, for which a table would be refused.
        corpus = source.decoded_as(source.encoding)
        if _is_biotext(corpus):
            return _read_biotext(corpus)
    mend = "Name other columns with `text_column=` and `label=`, or give the BioText corpus."
    rows = read_table(source, roles, optional=("treatment", "disease"), mend=mend)
    return ((row.place, *(row[role] for role in roles)) for row in rows)


def _is_biotext(source: Source) -> bool:
    lines = [line for line in source.head.splitlines()[:20] if line.strip()]
    labels = [found["label"] for line in lines if (found := _LINE.fullmatch(line))]
    return sum(bool(label_named(label)) or label == UNRESOLVED for label in labels) > len(lines) / 2


def _read_biotext(source: Source) -> Iterator[tuple[str, ...]]:
    """The place, the sentence and the label of each line that has a settled label."""
    unresolved = 0
    for number, line in source.lines():
        if not line.strip():
            continue
        place = f"line {number}"
        if not (found := _LINE.fullmatch(line)):
            raise source.error("expected a sentence, then || and its label.", place)
        if found["label"] == UNRESOLVED:
            unresolved += 1
        else:
            yield place, found["text"], found["label"], "", ""
    if unresolved:
        log.info("%s: left out %s.", source.path, counted(unresolved, "unresolved line"))


def plain_sentence(tagged: str) -> str:
    """The sentence as an abstract would print it, with no trace of where its tags stood."""
    text = " ".join(_TAG.sub(" ", tagged).split())
    text = _ESCAPE.sub(lambda found: html.unescape(f"&#{found[1]};"), text)
    text = _CLOSING_QUOTE.sub('"', _OPENING_QUOTE.sub('"', text))
    return _TOKENISER_SPACE.sub("", text)
