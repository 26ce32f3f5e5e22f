"""Readers of reference exports, tables and text."""

from ontolift_loaders.documents.columns import Columns
from ontolift_loaders.documents.document import SECTIONS, Deletion, Document
from ontolift_loaders.documents.formats.pubtator import Annotation
from ontolift_loaders.documents.reading import (
    Documents,
    Inputs,
    Readable,
    as_documents,
    document_files,
    read_annotated,
    read_documents,
)

__all__ = [
    "SECTIONS",
    "Annotation",
    "Columns",
    "Deletion",
    "Document",
    "Documents",
    "Inputs",
    "Readable",
    "as_documents",
    "document_files",
    "read_annotated",
    "read_documents",
]
