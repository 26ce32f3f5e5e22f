"""What a record says of its publication, and whether two records agree on each point.

A comparison gives True, False, or None where the records do not say enough.
"""

import re
import unicodedata
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from ontolift_loaders.documents.citation import author_names, citation
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import prose

SPELLING = {
    **dict.fromkeys(range(0x300, 0x370)),  # Accents. Other scripts' marks tell words apart.
    **{ord(letter): unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεκμω"},
    **str.maketrans("øłđı", "oldi"),
}
WORD = re.compile(r"(?:[^\W_]|[+\u0900-\u0963\u0966-\u0eff\u3099\u309a])+")
ASCII_WORD = re.compile(r"[a-z0-9+]+")
NUMBER = re.compile(r"\d{1,9}")
SMALL_WORDS = frozenset({"a", "an", "the", "of", "and", "in", "on", "for", "to", "de", "et", "und"})
ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
LONGEST_TITLE = 1000
"""More than this is not compared word by word."""

STUB = 100
"""An abstract of fewer characters may be a database's remark, so its wording proves little."""

TITLE_NOTES = re.compile(
    r"(?<=\S)(?:[ .]{1,3}\[(?!(?:erratum|corrigendum|reply)\])[^\[\]]*\]){1,6}\W{0,3}$"
    r"|<ORIGINAL>.*"
    r"|\[(?:erratum|published erratum|retraction|see comments?) .*",
    re.IGNORECASE,
)
"""What databases add: "[Review] [12 refs]", a language, the title in that language, a notice."""
SEQUEL = re.compile(
    r"errat(?:um|a)|corrigend(?:um|a)|correction|retraction|comment(?:s|ary)?|reply|response|re"
    r"|letter|editorial|discussion|part|protocol|updated?|addendum|\d{1,2}|[b-z]"
)
"""Words that make a title that of another publication on the same subject."""
VARIANT_LETTERS = re.compile(r"[ao](?=e)|(?<=o)u(?=r)|(?<=l)l|(?<=[iy])[sz]|s$")
"""Where British and American spellings, or a singular and its plural, differ."""
DATABASE = re.compile(
    r"(?:(?:pubmed|medline|embase|ovid|scopus|web of science|wos|cinahl|psycinfo|ebsco|proquest"
    r"|cochrane(?: library)?|central|google scholar)\W*)+",
    re.IGNORECASE,
)
"""A column named Source holds the journal in some tables, and one of these in others."""
AFTER_SURNAME = re.compile(r",.*| and .*|(?: [A-Z.]{1,4})? et\.? al\b.*")
NO_ABSTRACT = re.compile(r"no abstract|not available|unavailable|^\W*(?:n/?a|none)?\W*$", re.I)
MEETING = re.compile(
    r"\b(?:conference\w*|congress|meeting|symposium|abstracts?|conf|cpaper|abst|inproceedings)\b"
    r"|(?<![a-z])suppl(?:ement)?(?![a-z])",
    re.IGNORECASE,
)
TELL_MEETINGS = ("journal", "volume", "issue", "reference_type", "publication_type")
PAGES = re.compile(r"([a-z]*)(\d{1,9})[a-z]*(?: ?[-‐–—]+ ?[a-z]*(\d{1,9}))?")
MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b|\d-\d\d-\d")
"""A spreadsheet turns the pages 1-9 into a date."""


def words(text: str) -> list[str]:
    """The words of any script, without case or accents."""
    if text.isascii():
        return ASCII_WORD.findall(text.lower())
    return WORD.findall(unicodedata.normalize("NFKD", text).casefold().translate(SPELLING))


def normalised_title(title: str) -> str:
    """A title's letters and digits, without case, accents, markup or a database's notes."""
    return "".join(_title_words(title))


def _title_words(title: str) -> list[str]:
    if "&" in title or "<" in title:
        title = prose(title)
    if ("[" in title or "<" in title) and len(title) <= LONGEST_TITLE:
        title = TITLE_NOTES.sub("", title) or title
    return words(title)


class Evidence:
    """One record, in the form in which it is compared."""

    def __init__(self, document: Document) -> None:
        details = citation(document)
        self.id, self.year, self.pmid = document.id, document.year, document.pmid or None
        self.doi = document.doi.lower() if document.doi else None
        self._title = document.title
        self.title = normalised_title(document.title)
        text = document.abstract or document.body
        self.text = "" if len(text) < STUB and NO_ABSTRACT.search(text) else text
        self.is_body = bool(self.text) and not document.abstract
        self.opening = "".join(words(self.text[:200]))[:100]
        self._authors = details.get("authors", "")
        self.first_author = next(iter(_surnames(self._authors[:60], 1)), "")
        journal = details.get("journal", "")[:LONGEST_TITLE]
        self.journal = "" if DATABASE.fullmatch(journal) else journal
        volume = NUMBER.search(details.get("volume", ""))
        self.volume = int(volume[0]) if volume else None
        self.page_prefix, self.first_page, self.last_page = _pages(details.get("pages", ""))
        self.is_from_meeting = any(_names_meeting(details.get(name, "")) for name in TELL_MEETINGS)

    @property
    def title_words(self) -> list[str]:
        return [ROMAN.get(word, word) for word in _title_words(self._title[:LONGEST_TITLE])]

    @property
    def title_length(self) -> int:
        """A Chinese, Japanese or Korean character says about as much as three letters."""
        if self.title.isascii():
            return len(self.title)
        letters = unicodedata.normalize("NFC", self.title)
        return sum(3 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in letters)

    @cached_property
    def surnames(self) -> list[str]:
        return _surnames(self._authors[:LONGEST_TITLE], 6)

    @property
    def page_count(self) -> int:
        return self.last_page - self.first_page + 1


@lru_cache(maxsize=4096)
def _names_meeting(text: str) -> bool:
    return bool(MEETING.search(text))


def _surnames(listed: str, most: int) -> list[str]:
    """The last word of each, as databases disagree on "de", "van" and double names."""
    surnames = (words(AFTER_SURNAME.sub("", name)) for name in author_names(listed)[:most])
    return [parts[-1] for parts in surnames if parts and parts[-1] not in ("anonymous", "anon")]


def _pages(text: str) -> tuple[str, int, int]:
    """The letters before the first page, that page and the last. 0 stands for no page."""
    found = PAGES.findall(text := text[:100].lower())
    if not found or MONTH.search(text):
        return "", 0, 0
    ranges = [pages for pages in found if pages[2]]  # One for each language, in any order.
    prefix, first, last = min(ranges, key=lambda pages: int(pages[1]), default=found[0])
    last = first[: max(0, len(first) - len(last))] + last  # MEDLINE writes 1511-8.
    return prefix.removeprefix("pp"), int(first), max(int(first), int(last))


class Titles(IntEnum):
    """How alike two titles are."""

    UNLIKE = 0
    ALIKE = 1
    """Most words are shared, but some are exchanged or inserted."""
    EXTENDED = 2
    """One is the other with more words at its start or end, such as a subtitle."""
    RESPELLED = 3
    EQUAL = 4


class _Gap(NamedTuple):
    ours: list[str]
    theirs: list[str]
    is_at_end: bool


def compare_titles(a: Evidence, b: Evidence) -> Titles | None:
    if not (a.title and b.title):
        return None
    if a.title == b.title:
        return Titles.EQUAL
    ours, theirs = a.title_words, b.title_words
    gaps = _gaps(ours, theirs)
    if not gaps:
        return Titles.RESPELLED
    at_ends = all(gap.is_at_end for gap in gaps)
    if at_ends and not (any(gap.ours for gap in gaps) and any(gap.theirs for gap in gaps)):
        added = (word for gap in gaps for word in gap.ours + gap.theirs)
        return Titles.ALIKE if any(map(SEQUEL.fullmatch, added)) else Titles.EXTENDED
    shared = _overlap(set(ours) - SMALL_WORDS, set(theirs) - SMALL_WORDS)
    return Titles.ALIKE if shared >= 0.6 else Titles.UNLIKE


def _gaps(ours: list[str], theirs: list[str]) -> list[_Gap]:
    """The runs of words in which two titles differ by more than spelling."""
    gaps, i, j = [], 0, 0
    for block in Indel.opcodes(ours, theirs).as_matching_blocks():
        x, y = ours[i : block.a], theirs[j : block.b]
        is_at_end = not (i and block.size)
        i, j = block.a + block.size, block.b + block.size
        if "".join(x) != "".join(y):
            x, y = ([word for word in run if word not in SMALL_WORDS] for run in (x, y))
            pairs = zip(x, y, strict=True) if len(x) == len(y) else [("".join(x), "".join(y))]
            if not all(_is_respelling(*pair) for pair in pairs):
                gaps.append(_Gap(x, y, is_at_end))
    return gaps


def _is_respelling(x: str, y: str) -> bool:
    """As "coeliac" is of "celiac", or a slip in a long word; not "Iraq" or "asymptomatic"."""
    if VARIANT_LETTERS.sub("", x) == VARIANT_LETTERS.sub("", y) and min(len(x), len(y)) >= 4:
        return True
    return x == y or (min(len(x), len(y)) >= 6 and x[:2] == y[:2] and _is_near(x, y))


def _is_near(x: str, y: str) -> bool:
    if x == y:
        return True
    if min(len(x), len(y)) < 4 or NUMBER.findall(x) != NUMBER.findall(y):
        return False
    allowed = 2 if len(x) + len(y) >= 17 and x[:4] == y[:4] else 1
    return Levenshtein.distance(x, y, score_cutoff=allowed) <= allowed


def _overlap(ours: set[str], theirs: set[str]) -> float:
    """The share of the smaller set that the other has too."""
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def same_authors(a: Evidence, b: Evidence) -> bool | None:
    """The first author is the same, or most of the others are."""
    if not (a.first_author and b.first_author):
        return None
    if _is_near(a.first_author, b.first_author):
        return True
    shared = len(set(a.surnames) & set(b.surnames))
    return shared >= 2 and 2 * shared > min(len(a.surnames), len(b.surnames))


def same_journal(a: Evidence, b: Evidence) -> bool | None:
    return _same_journal(a.journal, b.journal) if a.journal and b.journal else None


@lru_cache(maxsize=4096)
def _same_journal(ours: str, theirs: str) -> bool:
    return any(_abbreviates(x, y) for x in _journal_names(ours) for y in _journal_names(theirs))


def _journal_names(journal: str) -> list[list[str]]:
    """A name without its place or society, and its translations: "Lung cancer (Amsterdam)"."""
    journal = re.sub("['’]", "", journal)
    names = (re.split(r"[:(]|\. Conference", name)[0] for name in re.split(r"[=\[]", journal))
    return [[word for word in words(name) if word not in SMALL_WORDS] for name in names]


def _abbreviates(ours: list[str], theirs: list[str]) -> bool:
    """As "J Clin Oncol" and "JCO" do "Journal of Clinical Oncology", either way round."""
    if len(ours) == len(theirs):
        pairs = zip(ours, theirs, strict=True)
        return bool(ours) and all(x.startswith(y) or y.startswith(x) for x, y in pairs)
    shorter, longer = sorted((ours, theirs), key=len)
    return "".join(shorter) in ("".join(longer), "".join(word[0] for word in longer))


def same_volume(a: Evidence, b: Evidence) -> bool | None:
    return a.volume == b.volume if a.volume and b.volume else None


def same_pages(a: Evidence, b: Evidence) -> bool | None:
    """They begin on the same page. An article in press is numbered from 1, which says nothing."""
    if not (a.first_page and b.first_page):
        return None
    if a.first_page == b.first_page:
        return not (a.page_prefix and b.page_prefix) or a.page_prefix == b.page_prefix
    return None if any(r.first_page == 1 and not r.volume for r in (a, b)) else False


def years_apart(a: Evidence, b: Evidence) -> int | None:
    return abs(a.year - b.year) if a.year and b.year else None


def same_text(a: Evidence, b: Evidence) -> bool:
    """The same to the letter, but for a copyright line at the end. Errata differ by a few words."""
    if not a.opening or a.opening != b.opening:
        return False
    if a.text == b.text:
        return True
    shorter, longer = sorted(("".join(words(r.text)) for r in (a, b)), key=len)
    return shorter == longer or (len(longer) < 1.3 * len(shorter) and longer.startswith(shorter))


def are_other_passages(a: Evidence, b: Evidence) -> bool:
    """Each has its own text, as in a table with a row for each sentence of a paper."""
    if not (a.is_body and b.is_body) or a.text == b.text:
        return False
    return _overlap(set(words(a.text)), set(words(b.text))) < 0.85


def same_abstract(a: Evidence, b: Evidence) -> bool | None:
    """Nearly all words and numbers are shared. A meeting's abstract has other figures."""
    if not (a.text and b.text):
        return None
    if a.text == b.text:
        return True
    ours, theirs = set(words(a.text)), set(words(b.text))
    figures = [{word for word in found if word.isdecimal()} for found in (ours, theirs)]
    agree = _overlap(ours, theirs) >= 0.85 and (not all(figures) or _overlap(*figures) >= 0.8)
    return agree if min(len(a.text), len(b.text)) >= STUB else None
