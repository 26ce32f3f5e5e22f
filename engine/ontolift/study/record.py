"""The fingerprints and versions that say whether two runs are the same."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ontolift.classify.corpus import Corpus
from ontolift.classify.labels import Classes, Task

LIBRARIES = ("ontolift", "numpy", "scipy", "scikit-learn", "pystemmer")


class Record(Struct, frozen=True, kw_only=True):
    """`run.json`. Together with `design.toml` it pins a run."""

    format: Literal[1] = 1
    command: str | None
    """It repeats the run, from the folder in which it was started."""
    task: Task
    documents: int
    classes: dict[str, int]
    seed: int
    data: str
    """A digest of the texts, years and labels, in order."""
    folds: str
    graphs: dict[str, str]
    versions: dict[str, str]

    def differences(self, other: "Record") -> list[str]:
        parts = ("data", "folds", "graphs", "versions")
        return [part for part in parts if getattr(self, part) != getattr(other, part)]


def digest(*parts: Any) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).hexdigest()


def data_digest(corpus: Corpus, classes: Classes) -> str:
    texts = [digest(d.text, d.sections, d.year) for d in corpus.documents]
    return digest(texts, corpus.y.tolist(), classes.names)


def versions() -> dict[str, str]:
    """`code` tells apart two checkouts of Ontolift that have the same version number."""
    root = Path(__file__).parents[1]
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".py", ".txt"))
    return {
        "python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
        "code": digest([path.read_text("utf-8") for path in sources])[:16],
    }


def read_record(path: Path) -> Record | None:
    """None if there is no record of this format."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Record)
    except (OSError, msgspec.MsgspecError):
        return None
