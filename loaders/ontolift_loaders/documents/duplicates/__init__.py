"""Finding and merging the records that several databases hold for the same publication."""

from ontolift_loaders.documents.duplicates.evidence import normalised_title
from ontolift_loaders.documents.duplicates.merging import (
    Conflict,
    Deduplicated,
    deduplicate,
    fullest_first,
    merged,
)
from ontolift_loaders.documents.duplicates.search import (
    MAX_RECORDS,
    Duplicates,
    Pair,
    duplicate_groups,
    find_duplicates,
)

__all__ = [
    "MAX_RECORDS",
    "Conflict",
    "Deduplicated",
    "Duplicates",
    "Pair",
    "deduplicate",
    "duplicate_groups",
    "find_duplicates",
    "fullest_first",
    "merged",
    "normalised_title",
]
