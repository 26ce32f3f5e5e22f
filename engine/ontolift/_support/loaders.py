"""The loaders' names that `ontolift` offers too. Its lazy imports cannot leave the package."""

from ontolift_loaders.documents import Columns, Document, read_documents
from ontolift_loaders.errors import OntoliftError

__all__ = ["Columns", "Document", "OntoliftError", "read_documents"]
