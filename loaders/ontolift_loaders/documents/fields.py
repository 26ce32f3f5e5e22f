"""The values of fields, freed of what each vendor wraps around them."""

import html.entities
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
DOI = re.compile(r"10\.\d{4,9}/\S+")
PMID = re.compile(r"(?:pmid|pubmed|medline)?[:\s]*(\d{1,9})(?:\.0+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"\d{1,3}(?:[,.\s']\d{3}){1,2}")
QUALIFIERS = re.compile(r"/(?: ?\*?[a-z]{2}(?:, \*?[a-z]{2})* \[.*)?$| \[[*a-z&, ]+\]$")
FLOAT = re.compile(r"(\d+)[.,]0+|(\d[.,]\d+)[eE](\+?)(\d\d?)")
_ATTRIBUTES = r"""(?: +[\w:-]+ ?= ?(?:"[^"<>]*"|'[^'<>]*'|[^ "'<>]+))* */?>"""
BLOCK_TAG = re.compile(
    r"</?(?:\w+:)?(?:p|br|h[1-6]|div|sec|title|abstract(?:text)?|[uo]l|li|list(?:-item)?|t[dhr]"
    rf"|table|tbody){_ATTRIBUTES}",
    re.IGNORECASE,
)
INLINE_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|(?:\w+:)?(?:[abiu]|em|strong|su[bp]|inf|italic|bold|scp?|span"
    rf"|small|font|underline|xref|ext-link)){_ATTRIBUTES}",
    re.IGNORECASE,
)
CHARACTER_REFERENCE = re.compile(r"&(?:amp;)*(#\d{2,6};|#[xX][\da-fA-F]{2,5};|[A-Za-z]\w{1,9};)")
"""Records that went through several databases are escaped several times."""
REGISTRY_NUMBER = re.compile(r"(?:0|EC [\d.\-]+|\d+-\d\d-\d|[0-9A-Z]{10}) \((.+)\)")
NO_ABSTRACT = frozenset({"[No abstract available]", "NA", "N/A", "#N/A", "nan", "NaN", "NULL"})


def _ungrouped(text: str) -> str:
    """Spreadsheets format PMIDs and years like any number: 12,345,678 or 2.019."""
    return re.sub(r"\D", "", text) if THOUSANDS.fullmatch(text) else text


@lru_cache(maxsize=1 << 12)
def year_in(text: str) -> int | None:
    found = YEAR.search(_ungrouped(text))
    return int(found[1]) if found else None


def doi_in(text: str) -> str | None:
    found = DOI.search(unquote(text) if "%" in text else text)
    return found[0].rstrip(".,;") if found else None


def pmid_in(text: str) -> str | None:
    text = text.strip()
    found = PMID.fullmatch(text if text.isdecimal() else whole_number(_ungrouped(text)))
    return str(int(found[1])) if found and int(found[1]) else None


def whole_number(text: str) -> str:
    """An id as it was before a spreadsheet made 101.0 or 1.0070306E7 of it."""
    if text.isalnum() or not (found := FLOAT.fullmatch(text)) or is_rounded(text):
        return text
    if found[1]:
        return found[1]
    number = Decimal(text.replace(",", "."))
    return f"{number.to_integral():f}" if number == number.to_integral() else text


def is_rounded(text: str) -> bool:
    """Excel saves a narrow column as it shows it, and 1.00703E+07 has lost its last digits."""
    found = FLOAT.fullmatch(text)
    return bool(found and found[3] and len(found[2]) - 2 < min(int(found[4]), 6))


def squeezed(text: str) -> str:
    is_tidy = "  " not in text and text.isprintable()
    return text.strip() if is_tidy else " ".join(text.split())


def prose(text: str) -> str:
    """A title or abstract on one line, without the HTML that databases leave in it."""
    return squeezed(without_markup(text))


def without_markup(text: str) -> str:
    """Entities spelled out and known tags dissolved. "p<0.05 and n>3" holds no tag."""
    if "_x000D_" in text:  # How a carriage return in a workbook's cell reaches a CSV.
        text = text.replace("_x000D_", "")
    if "&" in text:
        text = CHARACTER_REFERENCE.sub(_character, text)
    if "<" in text and ">" in text:
        plain = BLOCK_TAG.sub(" ", INLINE_TAG.sub("", text))
        return text if plain == text else squeezed(plain)
    return text


def _character(reference: re.Match[str]) -> str:
    if reference[1].startswith("#"):
        return html.unescape(f"&{reference[1]}")
    return html.entities.html5.get(reference[1], f"&{reference[1]}")


def real_abstract(text: str) -> str:
    """Nothing, in place of what Scopus, R and pandas write for a missing abstract."""
    return "" if len(text) < 30 and text in NO_ABSTRACT else text


def distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))


@lru_cache(maxsize=1 << 15)  # A few thousand headings make up most of any corpus.
def heading(text: str) -> str:
    """The term in "*Zinc/ae [Adverse Effects]" or "J41CSQ7QDS (Zinc)"."""
    text = squeezed(text)
    if substance := REGISTRY_NUMBER.fullmatch(text):
        return substance[1]
    return QUALIFIERS.sub("", text).replace("/*", "/").lstrip("*")


def filled(**details: Any) -> dict[str, Any]:
    return {name: value for name, value in details.items() if value}
