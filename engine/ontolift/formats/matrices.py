"""Feature matrices for other tools: Weka's ARFF and SVMlight's format."""

import re
from collections.abc import Sequence
from pathlib import Path

from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.labels import Classes
from ontolift_loaders.io import replacing

_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def write_arff(
    path: Path, X: Matrix, y: Array, terms: Sequence[str], ids: Sequence[str], classes: Classes
) -> None:
    """Sparse rows of the id, the features, and last the class or a 0 or 1 for each label."""
    X = sparse.csr_matrix(X).sorted_indices()
    multilabel = classes.task == "multilabel"
    nominal = "{" + ",".join(map(_quoted, classes.names)) + "}"
    # No term holds "@", so these names cannot clash with one.
    targets = (
        [(f"@{name}", "{0,1}") for name in classes.names] if multilabel else [("@class", nominal)]
    )
    attributes = [("@id", "STRING"), *((term or "@none", "NUMERIC") for term in terms), *targets]
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.write("@RELATION ontolift\n\n")
        file.writelines(f"@ATTRIBUTE {_quoted(name)} {kind}\n" for name, kind in attributes)
        file.write("\n@DATA\n")
        for id_, row, label in zip(ids, X, y, strict=True):
            features = zip((row.indices + 1).tolist(), row.data.tolist(), strict=True)
            labels = label if multilabel else [_quoted(classes.names[label])]
            cells = [f"0 {_quoted(id_)}", *(f"{at} {value:.7g}" for at, value in features)]
            cells += [f"{at} {value}" for at, value in enumerate(labels, len(terms) + 1)]
            file.write("{" + ",".join(cells) + "}\n")


def write_svmlight(path: Path, X: Matrix, y: Array, terms: Sequence[str], classes: Classes) -> None:
    """Two classes are -1 and 1, and more count from 1. `legend_of(path)` names the numbers."""
    first = 0 if classes.task == "multilabel" else 1
    numbers = [-1, 1] if classes.task == "binary" else range(first, first + len(classes.names))
    targets = y if classes.task == "multilabel" else [numbers[label] for label in y]
    with replacing(path) as partial, replacing(legend_of(path)) as legend:
        dump_svmlight_file(X, targets, str(partial), zero_based=False, multilabel=y.ndim == 2)
        lines = [f"class\t{n}\t{name}\n" for n, name in zip(numbers, classes.names, strict=True)]
        lines += [f"feature\t{n}\t{term}\n" for n, term in enumerate(terms, 1)]
        legend.write_text("".join(lines), encoding="utf-8")


def legend_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.names")


def _quoted(text: str) -> str:
    escaped = re.sub(r"['\\%\n\r\t]", lambda found: _ESCAPES.get(found[0], f"\\{found[0]}"), text)
    return f"'{escaped}'"
