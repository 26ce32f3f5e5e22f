"""The BioText corpus of Rosario and Hearst (2004): a tagged sentence, `||` and a label a line."""

import html
import logging
import re
from collections.abc import Iterator

from ontolift_loaders.io.source import Source
from ontolift_loaders.sentences.labels import label_named

log = logging.getLogger(__name__)

UNRESOLVED = "TO_SEE"

_LINE = re.compile(r"(?P<text>.*)\|\|\s*(?P<label>\w+)\s*")
_TAG = re.compile(r"< ?/?(?:(?:DIS|TREAT)(?:ONLY|_[A-Z_]+)?|TO_SEES?) ?>|< ?TREATONLY")
"""The corpus has one tag that never closes."""
_ESCAPE = re.compile(r"& # (\d+) ;")
_OPENING_QUOTE, _CLOSING_QUOTE = re.compile("`` ?"), re.compile(" ?''")
_TOKENISER_SPACE = re.compile(r"(?<=[(\[]) | (?=[)\],;:%?!]|\.(?!\d)|'s?(?!\w)|n't\b|-[^\W\d])")


def is_biotext(source: Source) -> bool:
    lines = [line for line in source.head.splitlines()[:20] if line.strip()]
    labels = [found["label"] for line in lines if (found := _LINE.fullmatch(line))]
    return sum(bool(label_named(label)) or label == UNRESOLVED for label in labels) > len(lines) / 2


def read_biotext(source: Source) -> Iterator[tuple[str, str, str]]:
    """The place, the plain sentence and the label of each line that has a settled label."""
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
            yield place, plain_sentence(found["text"]), found["label"]
    if unresolved:
        log.info("%s: left out %d unresolved (%s) line(s).", source.path, unresolved, UNRESOLVED)


def plain_sentence(tagged: str) -> str:
    """The sentence as an abstract would print it, with no trace of where its tags stood."""
    text = " ".join(_TAG.sub(" ", tagged).split())
    text = _ESCAPE.sub(lambda found: html.unescape(f"&#{found[1]};"), text)
    text = _CLOSING_QUOTE.sub('"', _OPENING_QUOTE.sub('"', text))
    return _TOKENISER_SPACE.sub("", text)
