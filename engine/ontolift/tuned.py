"""What `tune` learns from annotated documents, and the TOML file that keeps it."""

import tomllib
from os import PathLike
from pathlib import Path

import msgspec
from msgspec import Struct

from ontolift_loaders.errors import InputError
from ontolift_loaders.io import open_input

FORMAT_VERSION = 1


class Tuning(Struct, frozen=True, kw_only=True):
    """One corpus's habits. docs/matching.md describes each part."""

    names: tuple[tuple[str, str], ...] = ()
    """Names, each with the concept that it means here."""
    codes: tuple[tuple[str, str], ...] = ()
    """Concepts, each with the corpus's own code for it, where the graph lacks that code."""
    skipped_names: tuple[str, ...] = ()
    skipped_concepts: tuple[str, ...] = ()
    weights: tuple[tuple[str, float], ...] = ()
    """What each trait of a mention adds to the log odds that the corpus would annotate it."""


class _Skipped(Struct, forbid_unknown_fields=True):
    names: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()


class _File(Struct, forbid_unknown_fields=True):
    version: int
    names: dict[str, str] = {}
    codes: dict[str, str] = {}
    skip: _Skipped = msgspec.field(default_factory=_Skipped)
    weights: dict[str, float] = {}


def read_tuning(path: str | PathLike[str]) -> Tuning:
    """Read a file that `tune` wrote, or an edited copy."""
    with open_input(Path(path)) as source:
        text = "".join(line for _, line in source.lines())
    try:
        content = tomllib.loads(text)
        if content.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            problem = f"its format is {content['version']!r}, not {FORMAT_VERSION}."
            raise InputError(path, f"{problem} Upgrade Ontolift, or tune again.")
        file = msgspec.convert(content, _File)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"not a file as `ontolift tune` writes it: {error}.") from None
    return Tuning(
        names=tuple(file.names.items()),
        codes=tuple(file.codes.items()),
        skipped_names=file.skip.names,
        skipped_concepts=file.skip.concepts,
        weights=tuple(file.weights.items()),
    )
