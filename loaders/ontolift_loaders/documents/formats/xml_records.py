"""XML one record at a time, with no DTD loaded and no entity expanded."""

import html.entities
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import TypeAlias

from lxml import etree

from ontolift_loaders.documents.fields import squeezed
from ontolift_loaders.io.source import BLOCK, MAX_RECORD, Source

Element: TypeAlias = etree._Element

# XML forbids these, but text pasted from PDFs brings them into reference managers' exports.
CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
CONTROLS_TO_SPACES = bytes.maketrans(CONTROLS, b" " * len(CONTROLS))
PARAGRAPHS = frozenset({"p", "title", "sec", "list-item", "def-item", "caption", "tr", "fn"})
WORDS = frozenset({"BR", "br", "break", "td", "th", "label", "term", "disp-formula"})
NOT_TEXT = frozenset({"annotation", "annotation-xml", "tex-math", "object-id", "ref-list"})
PARSER_ADVICE = re.compile(r",? (?:use|try) XML_PARSE_HUGE.*|, line \d+, column \d+$", re.DOTALL)


def records(source: Source, *tags: str) -> Iterator[Element]:
    """Each element named in `tags`. It is freed when the next is asked for."""
    parser = etree.XMLPullParser(
        events=["end"],
        tag=tags,
        encoding="utf-8",
        load_dtd=False,  # collect_ids=False would make libxml2 load it after all.
        no_network=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    size = 0
    try:
        with source.text() as text:
            block = text.read(BLOCK).lstrip()
            while block:
                parser.feed(block.encode().translate(CONTROLS_TO_SPACES))
                _raise_first_error(parser)
                size += len(block)
                for _, record in parser.read_events():
                    size = 0
                    _spell_out_entities(source, record)
                    yield record
                    _free(record)
                if size > MAX_RECORD:
                    raise source.too_long()
                block = text.read(BLOCK)
        parser.close()
    except etree.XMLSyntaxError as error:
        reason = PARSER_ADVICE.sub("", error.msg).strip()
        problem = f"the XML is damaged, cut short or past a limit ({reason}). Export it again."
        raise source.error(problem, f"line {error.lineno}") from None


def _raise_first_error(parser: etree.XMLPullParser) -> None:
    """lxml lets an undeclared entity pass, although it ends the parse."""
    for error in parser.feed_error_log.filter_from_fatals():
        raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)


def _spell_out_entities(source: Source, record: Element) -> None:
    """Older files use names such as &alpha;, which their DTD takes from HTML's list."""
    for entity in list(record.iter(etree.Entity)):
        characters = html.entities.html5.get(str(entity.text).removeprefix("&"))
        if characters is None:
            problem = f"the entity {entity.text} is not expanded, for safety. Write out its text."
            raise source.error(problem, f"line {entity.sourceline or record.sourceline}")
        entity.tail = characters + (entity.tail or "")
    etree.strip_tags(record, etree.Entity)


def _free(record: Element) -> None:
    record.clear(keep_tail=True)
    for element in (record, *record.iterancestors()):
        while (parent := element.getparent()) is not None and element.getprevious() is not None:
            del parent[0]


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def paragraphs(element: Element, without: Collection[str] = ()) -> list[str]:
    """The text of an element, with inline markup dissolved and the tags in `without` left out."""
    parts = [""]
    _gather(element, parts, without)
    return list(filter(None, map(squeezed, "".join(parts).split("\0"))))


def _gather(element: Element, parts: list[str], without: Collection[str]) -> None:
    if element.text:
        parts.append(element.text)
    for child in element:
        name = name_of(child)
        edge = "\0" if name in PARAGRAPHS else " " if name in WORDS else ""
        if name == "math":  # Its indentation is not part of the formula.
            parts.append("".join("".join(paragraphs(child)).split()))
        elif name not in NOT_TEXT and name not in without:
            if edge or (name == "xref" and parts[-1][-1:].isalpha()):
                parts.append(edge or " ")  # A citation's number must not join the word before it.
            _gather(child, parts, without)
            parts.append(edge)
        if child.tail:
            parts.append(child.tail)


def text_of(element: Element, without: Collection[str] = ()) -> str:
    return " ".join(paragraphs(element, without)) if len(element) else squeezed(element.text or "")


def texts(element: Element, *paths: str) -> list[str]:
    """The text, where there is any, of all that `paths` find."""
    return [text for path in paths for found in _finder(path)(element) if (text := text_of(found))]


def first(element: Element, *paths: str) -> str:
    found = (found for path in paths for found in _finder(path)(element))
    return next(filter(None, map(text_of, found)), "")


@cache
def _finder(path: str) -> Callable[[Element], list[Element]]:
    return etree.XPath(path, regexp=False)
