"""Whether two records are of one publication.

A wrong merge loses a study, while a missed one costs a second look. So each rule asks for
agreement on several points and for no disagreement that the others do not explain. Records that
are alike but meet no rule are doubtful.
"""

from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from ontolift_loaders.documents.duplicates.evidence import (
    Evidence,
    Titles,
    are_other_passages,
    compare_titles,
    same_abstract,
    same_authors,
    same_journal,
    same_pages,
    same_text,
    same_volume,
    years_apart,
)

TELLING_TITLE = 20
"""A title with fewer letters, such as "Erratum" or "Letter to the editor", proves nothing."""
UNIQUE_TITLE = 40
"""A title with fewer letters, such as "Management of asthma in children", is used by many."""
TELLING_TEXT = 200
ARTICLE_PAGES = 3
"""Abstracts and letters can share their pages. What runs to this many has them to itself."""


class Verdict(NamedTuple):
    kind: Literal["same", "doubtful", "different"]
    reason: str = ""
    is_final: bool = False
    """Whether the two stay apart even if a third record matches both."""


DIFFERENT = Verdict("different")


def judge(a: Evidence, b: Evidence) -> Verdict:
    verdict = _by_pmid(a, b) if a.pmid and a.pmid == b.pmid else _by_comparison(a, b)
    if verdict.kind == "same" and are_other_passages(a, b):
        return Verdict("doubtful", "the same publication, but different passages", is_final=True)
    return verdict


def _by_pmid(a: Evidence, b: Evidence) -> Verdict:
    """A spreadsheet rounds neighbouring PMIDs to one, and people type 99999999 for none."""
    points = same_authors(a, b), same_pages(a, b), same_abstract(a, b)
    is_other = compare_titles(a, b) is Titles.UNLIKE and (
        min(a.title_length, b.title_length) >= TELLING_TITLE or False in points
    )
    if is_other and not ((a.doi and a.doi == b.doi) or any(points)):
        return Verdict("doubtful", "the same PMID, but different titles", is_final=True)
    return Verdict("same", "PMID")


def _by_comparison(a: Evidence, b: Evidence) -> Verdict:
    pair = _Comparison(a, b)
    objection = pair.objection()
    if not (pair.rival_identifiers or pair.rival_abstracts) and (reason := pair.match(objection)):
        return Verdict("same", reason)
    if not (likeness := pair.likeness()):
        return Verdict("different", is_final=bool(objection))
    reason = f"{likeness}, but {objection or 'too little else to go on'}"
    return Verdict("doubtful", reason, is_final=bool(objection))


class _Comparison:
    def __init__(self, a: Evidence, b: Evidence) -> None:
        self.a, self.b = a, b
        self.titles = compare_titles(a, b)
        self.title_length = min(a.title_length, b.title_length)
        self.authors = same_authors(a, b)
        self.volume, self.pages = same_volume(a, b), same_pages(a, b)
        self.years = years_apart(a, b)
        self.journal = same_journal(a, b)
        self.doi = a.doi == b.doi if a.doi and b.doi else None
        self.abstract = same_abstract(a, b)
        self.rival_identifiers = bool(a.pmid and b.pmid) or self.doi is False
        self.is_one_article = bool(
            self.pages and a.last_page == b.last_page and a.page_count >= ARTICLE_PAGES
        )
        self.rival_abstracts = self.abstract is False and not (
            self.is_one_article or self.titles_are(Titles.RESPELLED)
        )

    def titles_are(self, least: Titles) -> bool:
        return self.titles is not None and self.titles >= least

    def objection(self) -> str | None:
        """The weightiest thing that speaks for two publications."""
        a, b = self.a, self.b
        objections = {
            "different PMIDs": a.pmid and b.pmid,
            "different DOIs": self.doi is False,
            "different authors": self.authors is False,
            "only one is from a conference": self._is_abstract_and_paper(),
            "different years": (self.years or 0) > 1,
            "different volumes": self.volume is False,
            "different pages": self.pages is False,
            "different journals": self.journal is False,
            "different abstracts": self.abstract is False,
        }
        return next((objection for objection, holds in objections.items() if holds), None)

    def _is_abstract_and_paper(self) -> bool:
        """Not every database says that an abstract is one, so its volume may say so for it."""
        if self.a.is_from_meeting == self.b.is_from_meeting:
            return False
        other = self.b if self.a.is_from_meeting else self.a
        return other.page_count >= ARTICLE_PAGES if self.volume else bool(other.journal)

    def match(self, objection: str | None) -> str | None:
        """The rule by which the two are one publication, if any."""
        if self.doi and self._by_doi(objection):
            return "DOI"
        if self._by_place():
            return "citation"
        if objection:
            return None
        if self._by_title():
            return "title"
        return "text" if self._by_text() else None

    def _by_doi(self, objection: str | None) -> bool:
        """All the abstracts of a conference can share the DOI of its supplement."""
        if self.titles_are(Titles.RESPELLED):
            doubts = (self.authors, self.pages, self.abstract).count(False)
            return doubts <= (self.title_length >= TELLING_TITLE)
        if self.authors is False or self.pages is False:
            return False
        if self.titles is None:
            return not objection
        if self.titles is Titles.EXTENDED:
            return bool(self.authors) or self.title_length >= TELLING_TITLE
        return self.is_one_article or self._has_same_telling_text()

    def _by_place(self) -> bool:
        """Volume and page say where a publication is, though either may be mistyped."""
        if (self.years or 0) > 1 and not (self.volume and self.journal):
            return False
        same_place = self.pages and (
            self.volume or (self.volume is None and self.years == 0 and self.journal is not False)
        )
        if same_place and self.titles_are(Titles.RESPELLED):
            if self.title_length < TELLING_TITLE:
                return bool(self.authors or (self.is_one_article and self.journal))
            return self.authors is not False or self.is_one_article
        if same_place and self.authors:
            if self.titles is Titles.EXTENDED:
                return self.title_length >= TELLING_TITLE or self.is_one_article
            return self.is_one_article and bool(self.journal or self.titles)  # A translation.
        if same_place and self.authors is None:
            return self.is_one_article and bool(self.journal and self.titles)
        if not (self.titles_are(Titles.RESPELLED) and self.authors and self.journal):
            return False
        if self.title_length < TELLING_TITLE or self.years:
            return False
        return self.is_one_article or (bool(self.volume) and self._pages_overlap())

    def _pages_overlap(self) -> bool:
        a, b = self.a, self.b
        inside = max(a.first_page, b.first_page) < min(a.last_page, b.last_page)
        return inside and a.page_prefix == b.page_prefix

    def _by_title(self) -> bool:
        """With nothing against it, a title needs more support the shorter it is."""
        a, b = self.a, self.b
        if a.id and a.id == b.id and self.titles_are(Titles.EXTENDED):
            return True  # Files number their own rows, so an id alone proves nothing.
        if not self.titles_are(Titles.RESPELLED):
            return False
        if self.title_length < TELLING_TITLE:
            return same_text(a, b)
        # An article in press, or last year's meeting abstract or edition? An update keeps its page.
        if self.years and not self.volume and (self.pages or not self.abstract):
            return False
        if self.abstract or (self.authors and self.journal):
            return self.titles is Titles.EQUAL or bool(self.authors) or same_text(a, b)
        # A conference abstract has the title and authors of the paper that follows it.
        if a.is_from_meeting != b.is_from_meeting and not self.volume:
            return False
        is_unique = bool(self.authors) or self.title_length >= UNIQUE_TITLE
        return is_unique and self.titles is Titles.EQUAL

    def _by_text(self) -> bool:
        """Notices and digests repeat a text, so under another title it needs its citation too."""
        if self.titles is None:
            if self.a.id and self.a.id == self.b.id:
                return bool(self.abstract) or same_text(self.a, self.b)
            return same_text(self.a, self.b)
        return self._has_same_telling_text() and (
            bool(self.authors and self.journal) or self.titles is Titles.EXTENDED
        )

    def _has_same_telling_text(self) -> bool:
        return len(self.a.text) >= TELLING_TEXT and same_text(self.a, self.b)

    def _is_retitled(self) -> bool:
        return (
            self.titles is Titles.ALIKE and fuzz.ratio(self.a.title[:300], self.b.title[:300]) >= 85
        )

    def likeness(self) -> str | None:
        """What makes two records worth a second look, if anything."""
        if self.title_length >= TELLING_TITLE:
            if self.titles_are(Titles.RESPELLED):
                return "the same title"
            if self.authors and (self.titles is Titles.EXTENDED or self._is_retitled()):
                return "similar titles"
        if same_text(self.a, self.b):
            return "the same text"
        if self.abstract and min(len(self.a.text), len(self.b.text)) >= TELLING_TEXT:
            return "similar abstracts"
        if self.pages and self.volume and (self.titles or (self.authors and self.is_one_article)):
            return "the same volume and page"
        if self.doi and self.titles_are(Titles.ALIKE) and self.authors is not False:
            return "the same DOI"
        return None
