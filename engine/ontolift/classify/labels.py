"""Labels as people type them, turned into the numbers that estimators learn from."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from ontolift.classify.arrays import Array
from ontolift.enriched import EnrichedDocument
from ontolift_loaders.documents import Document
from ontolift_loaders.documents.decisions import NEGATIVE, NO, POSITIVE, YES
from ontolift_loaders.errors import OntoliftError, warn
from ontolift_loaders.lists import read_lines
from ontolift_loaders.phrasing import counted, first_few

log = logging.getLogger(__name__)

Task = Literal["binary", "multiclass", "multilabel"]
Label = tuple[str, ...] | None
"""The names of a document's classes, or None if nobody has labelled it."""

MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
FEWEST_EXAMPLES = 3

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?(?:[eE]\+0+)?")
_WRITTEN_LIST = re.compile(r"\[(.*)\]")
_LIST_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([^,\s][^,]*)""")


class LabelError(OntoliftError):
    """Labels that nothing can be learned from."""


class Classes(Struct, frozen=True):
    """The classes of a task, in the order of their numbers. Of two, the second is positive."""

    task: Task
    names: tuple[str, ...]
    spellings: dict[str, int]
    """The number of the class behind each case-folded label."""

    def encode(self, labels: Sequence[tuple[str, ...]]) -> Array:
        """Class numbers or, where a document may have several labels, a row of 0 and 1 each."""
        numbers = [{self._number(name) for name in label} for label in labels]
        if self.task == "multilabel":
            y = np.zeros((len(labels), len(self.names)), dtype=int)
            for row, found in enumerate(numbers):
                y[row, list(found)] = 1
            return y
        if self.task == "binary":
            return np.array([max(found, default=0) for found in numbers], dtype=int)
        if any(len(found) != 1 for found in numbers):
            raise LabelError("Each record needs exactly one label, as in the training records.")
        return np.array([found.pop() for found in numbers], dtype=int)

    def decode(self, y: Array) -> list[tuple[str, ...]]:
        return [
            tuple(self.names[n] for n in (np.flatnonzero(own) if own.ndim else [own])) for own in y
        ]

    def counts(self, y: Array) -> dict[str, int]:
        sizes = y.sum(axis=0) if y.ndim == 2 else np.bincount(y, minlength=len(self.names))
        return dict(zip(self.names, sizes.tolist(), strict=True))

    def _number(self, name: str) -> int:
        key = name.casefold()
        if key in self.spellings:
            return self.spellings[key]
        if self.task == "binary" and key in POSITIVE | NEGATIVE:
            for spelling, number in self.spellings.items():
                if spelling in (POSITIVE if key in POSITIVE else NEGATIVE):
                    return number
        raise LabelError(
            f'The label "{name}" is not among the training labels: {_listed(self.names)}.'
        )


def parse_label(value: Any) -> Label:
    """A cell's labels: a list, or names between ";" or "|". An empty list means none applies."""
    if value is None:
        return None
    if isinstance(value, str) and (listed := _WRITTEN_LIST.fullmatch(value.strip())):
        value = ["".join(found) for found in _LIST_ITEM.findall(listed[1])]
    if isinstance(value, list | tuple):
        return tuple(name for item in value if (name := _tidy(item)))
    return tuple(name for part in re.split("[;|]", str(value)) if (name := _tidy(part))) or None


def column_labels(documents: Sequence[Document | EnrichedDocument], column: str) -> list[Label]:
    """Each document's label in `column`, whose letter case does not matter."""
    present = dict.fromkeys(name for document in documents for name in document.extras)
    wanted = _column_key(column)
    names = sorted((n for n in present if _column_key(n) == wanted), key=lambda n: n != column)
    if not names:
        others = f"The other columns are {_listed(present)}." if present else "There are no others."
        raise LabelError(f'No record has a label column "{column}". {others}')
    cells = (next((d.extras[name] for name in names if name in d.extras), None) for d in documents)
    return _split_at_commas([parse_label(cell) for cell in cells])


def read_ids(path: Path) -> set[str]:
    """The ids in a file: one a line, or several with commas, semicolons or tabs between."""
    return {
        id_ for line in read_lines(path) for id_ in map(_plain_id, re.split("[,;\t]", line)) if id_
    }


def relevance_labels(documents: Sequence[Document], relevant: set[str]) -> list[Label]:
    """Documents whose id, PMID or DOI is among `read_ids` are relevant, and all others not."""
    own = [{_plain_id(id_) for id_ in (d.id, d.pmid, d.doi) if id_} for d in documents]
    if unknown := sorted(relevant.difference(*own)):
        warn(f"No record here has {counted(len(unknown), 'relevant id')}: {_listed(unknown, 5)}.")
    return [("irrelevant" if relevant.isdisjoint(ids) else "relevant",) for ids in own]


def find_classes(labels: Sequence[tuple[str, ...]], positive: str | None = None) -> Classes:
    """The task that these labels pose. `positive` sets one class against all the others."""
    typed = Counter(name for label in labels for name in label)
    spelled: dict[str, str] = {}
    for name, _ in typed.most_common():
        spelled.setdefault(name.casefold(), name)
    if not spelled:
        raise LabelError("No record has a label. Label some relevant and some irrelevant ones.")
    if positive is not None:
        return _one_against_rest(spelled, _tidy(positive).casefold())
    if any(len({name.casefold() for name in label}) != 1 for label in labels):
        return _numbered("multilabel", spelled)
    if spelled.keys() <= POSITIVE | NEGATIVE:
        _require_two_sides(spelled, [key for key in spelled if key in POSITIVE])
        return _one_against_rest(spelled, next(key for key in spelled if key in POSITIVE), True)
    sizes = Counter(label[0].casefold() for label in labels)
    if len(spelled) > 2:
        _refuse_strays(spelled, sizes)
        return _numbered("multiclass", spelled)
    # Unless a spelling says otherwise, the rarer class is the one that people look for.
    sought = min(spelled, key=lambda key: (key not in POSITIVE, key in NEGATIVE, sizes[key], key))
    classes = _one_against_rest(spelled, sought)
    log.info('Scores rise with "%s". Name the other class with `positive=`.', classes.names[1])
    return classes


def require_enough(classes: Classes, y: Array) -> None:
    """Refuse labels that are too few to learn from and to validate on."""
    counts = classes.counts(y)
    scarce = [f'"{name}" has {n}' for name, n in counts.items() if n < FEWEST_EXAMPLES]
    needed = 1 if classes.task == "multilabel" else 2
    if len(counts) - len(scarce) < needed or len(scarce) > len(counts) / 2:
        raise LabelError(
            f"Too few examples: {_listed(scarce)}. Label at least {FEWEST_EXAMPLES} distinct "
            "records of each class, and check that the column holds classes."
        )
    if scarce:
        warn(f"Some classes have too few examples to be learned well: {_listed(scarce)}.")


def _split_at_commas(labels: list[Label]) -> list[Label]:
    """Commas part labels if "a, b" occurs beside "a" and "b". Otherwise they are part of a name."""
    names = {name.casefold() for label in labels for name in label or ()}
    if not any(names.issuperset(map(_tidy, name.split(","))) for name in names if "," in name):
        return labels
    return [label and parse_label(",".join(label).split(",")) for label in labels]


def _refuse_strays(spelled: dict[str, str], sizes: Counter[str]) -> None:
    """One "maybe" or typing error must not turn a screening into a task of three classes."""
    keys, strays = spelled.keys(), sorted(spelled.keys() - POSITIVE - NEGATIVE)
    numbered = sum(sizes[stray] for stray in strays if stray.isdecimal()) >= FEWEST_EXAMPLES
    if ({"0", "1"} <= keys and not numbered) or (keys & YES and keys & NO):
        raise LabelError(
            f"Beside labels that mean yes and no there are {_listed(spelled[s] for s in strays)}. "
            f"Mend or empty those, or pass `positive={spelled[min(keys & POSITIVE)]}` to count "
            "them as no. For more than two classes, give yes and no other names."
        )


def _one_against_rest(spelled: dict[str, str], key: str, yes_or_no: bool = False) -> Classes:
    if key not in spelled:
        raise LabelError(f'No record has the label "{key}". There are {_listed(spelled.values())}.')
    alike = next((side for side in (POSITIVE, NEGATIVE) if key in side), {key})
    _require_two_sides(spelled, [k for k in spelled if k in alike])
    rest = [name for k, name in spelled.items() if k not in alike]
    if yes_or_no and {"0", "-1"} <= spelled.keys():
        raise LabelError(
            "The labels are 1, 0 and -1, and -1 may mean irrelevant or unseen. Leave unseen "
            "records' labels empty, or pass `positive=1` to count -1 as irrelevant."
        )
    negative = rest[0] if yes_or_no or len(rest) == 1 else f"not {spelled[key]}"
    return Classes("binary", (negative, spelled[key]), {k: int(k in alike) for k in spelled})


def _require_two_sides(spelled: dict[str, str], one_side: Collection[str]) -> None:
    if len(one_side) in (0, len(spelled)):
        raise LabelError(
            f'All labelled records are in one class, "{next(iter(spelled.values()))}". Label '
            "some of another class too; an empty label counts as unlabelled, not as negative."
        )


def _numbered(task: Task, spelled: dict[str, str]) -> Classes:
    keys = sorted(spelled)
    return Classes(task, tuple(spelled[k] for k in keys), {k: n for n, k in enumerate(keys)})


def _tidy(value: Any) -> str:
    """One spelling for the same label: spreadsheets pad cells and write 1 as 1.0."""
    name = " ".join(str(value).split())
    if value is None or name.casefold() in MISSING:
        return ""
    number = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", name))
    return number[1] if number else name


def _plain_id(text: str) -> str:
    """Spreadsheets drop the zeros before a number."""
    plain = _tidy(text.strip('" ')).casefold()
    return plain.lstrip("0") or "0" if plain.isdecimal() else plain


def _column_key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _listed(names: Iterable[str], most: int = 12) -> str:
    return first_few([name[:60] for name in names], most)
