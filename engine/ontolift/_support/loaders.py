"""The loaders' names that `ontolift` offers too. Its lazy imports cannot leave the package."""

from ontolift_loaders.documents import Columns, Document, Inputs, read_documents
from ontolift_loaders.documents.duplicates import deduplicate, find_duplicates
from ontolift_loaders.errors import OntoliftError

__all__ = [
    "Columns",
    "Document",
    "Inputs",
    "OntoliftError",
    "deduplicate",
    "find_duplicates",
    "read_documents",
]
