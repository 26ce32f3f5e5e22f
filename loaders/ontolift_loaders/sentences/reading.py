"""Labelled sentences from the BioText corpus or from a user's table."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ontolift_loaders.documents.columns import plain_name
from ontolift_loaders.io import delimited, workbook
from ontolift_loaders.io.header import Fit
from ontolift_loaders.io.source import Source, opened
from ontolift_loaders.sentences.biotext import is_biotext, plain_sentence, read_biotext
from ontolift_loaders.sentences.labels import LABELS, LabelledSentence, label_named

TEXT_COLUMNS = ("sentence", "sentences", "text")
LABEL_COLUMNS = ("label", "relation", "class")


def read_sentences(
    paths: Iterable[Path],
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
) -> Iterator[LabelledSentence]:
    wanted = (
        (text_column,) if text_column else TEXT_COLUMNS,
        (label_column,) if label_column else LABEL_COLUMNS,
    )
    for path in paths:
        with opened(path, encoding) as source:
            for place, text, name in _records(source, wanted):
                if not text:
                    raise source.error("the sentence is empty. Fill it in or remove it.", place)
                if not (label := label_named(name)):
                    fault = f"{name.strip()!r} is not a label" if name.strip() else "no label"
                    raise source.error(f"{fault}. Use one of {', '.join(LABELS)}.", place)
                yield LabelledSentence(text, label)


def _records(source: Source, wanted: Sequence[Sequence[str]]) -> Iterator[tuple[str, str, str]]:
    def columns(header: Sequence[str]) -> list[str]:
        given = {plain_name(name): name for name in reversed(header)}
        found = ([given[key] for key in map(plain_name, names) if key in given] for names in wanted)
        return [names[0] for names in found if names]

    def judge(header: Sequence[str]) -> Fit:
        known = len(columns(header))
        return Fit(known == len(wanted), known)

    if source.starts_with(*workbook.SIGNATURES):
        tables = list(workbook.find_tables(source, judge))
    elif is_biotext(source):
        yield from read_biotext(source)
        return
    else:
        tables = list(filter(None, [delimited.find_table(source, judge)]))
    if not (usable := [table for table in tables if table.header.fit.usable]):
        has = f" Its columns are {', '.join(tables[0].header.names)}." if tables else ""
        raise source.error(
            f"expected the BioText corpus, or a table with the columns {wanted[0][0]} and "
            f"{wanted[1][0]}.{has} Name other columns with --text-column and --label."
        )
    for table in usable:
        text, label = columns(table.header.names)
        sheet = f"sheet {table.sheet}, " if table.sheet else ""
        for place, row in table.rows:
            # A table may have been made from the corpus, tags and all.
            yield sheet + place, plain_sentence(row[text]), row[label]
