"""Ovid XML: <F> fields that hold <D> values, with <T> display text between and inside them."""

from collections.abc import Iterator

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.formats.ovid import CODES, ovid_document
from ontolift_loaders.documents.formats.tagged import Record
from ontolift_loaders.documents.formats.xml_records import records, text_of
from ontolift_loaders.io import Source


def read(source: Source) -> Iterator[Document]:
    for number, element in enumerate(records(source, "record"), 1):
        record = Record(source, element.sourceline or 0)
        for field in element.iter("F"):
            code = CODES.get(field.get("L", "").lower()) or field.get("C", "").upper()
            for value in field.findall("D") or [field]:
                record.add(code, text_of(value))
        yield ovid_document(record, source.id_at(number))
