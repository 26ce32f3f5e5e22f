"""Lemmatised noun and verb phrases, from the tags of the Hanover Tagger (Wartena 2019)."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from ontolift.classify.relations.sentences import Sentence
from ontolift.text.stop_words import STOP_WORDS
from ontolift_loaders.errors import OntoliftError

INSTALL = 'Install the extra for them: pip install ".[phrases]".'

_TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*|[,;:()]")
# The tags are those of the British National Corpus. Each becomes one letter for the patterns.
_LETTERS = {"AJ": "a", "AV": "r", "NN": "n", "NP": "n", "UN": "n", "TO": "r", "XX": "r"}
_NOUN_PHRASE = re.compile("[an]*n")
_VERB_PHRASE = re.compile("v(?:r*v)*")


def has_tagger() -> bool:
    return find_spec("HanTa") is not None


def noun_phrases(sentence: Sentence) -> list[str]:
    return _phrases(sentence.text, _NOUN_PHRASE)


def verb_phrases(sentence: Sentence) -> list[str]:
    return _phrases(sentence.text, _VERB_PHRASE)


def _phrases(text: str, pattern: re.Pattern[str]) -> list[str]:
    lemmas, letters = _tagged(text.lower())
    spans = (lemmas[found.start() : found.end()] for found in pattern.finditer(letters))
    phrases = (" ".join(lemma for lemma in span if lemma not in STOP_WORDS) for span in spans)
    return list(filter(None, phrases))


@lru_cache(maxsize=10_000)
def _tagged(text: str) -> tuple[list[str], str]:
    words = _TOKEN.findall(text)
    tagged = _tagger().tag_sent(words, casesensitive=False) if words else []
    letters = ("v" if tag[0] == "V" else _LETTERS.get(tag[:2], ".") for _, _, tag in tagged)
    return [lemma.lower() for _, lemma, _ in tagged], "".join(letters)


@cache
def _tagger() -> Any:
    if not has_tagger():
        raise OntoliftError(f"Noun and verb phrases need a tagger. {INSTALL}")
    from HanTa.HanoverTagger import HanoverTagger

    # Given a bare name, it would unpickle any file of that name in the working directory.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
