"""One versioned file for a model: a zip of `model.json` and the arrays that it refers to.

Nothing is pickled, and nothing is imported by name. A file gives each estimator's bare class name
and its attributes, and reading builds only the classes that the caller allows. So a class may
move, but its name and its attributes' names belong to the format.
"""

import io
import zipfile
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from ontolift.classify.calibration import Calibration
from ontolift.classify.counting import TermCounter
from ontolift.classify.svm import Svm, Unanimous
from ontolift.classify.weighting import TermWeights
from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.io import MODEL, output_path

VERSION = 2
MAX_BYTES = 4 << 30
INDEX = "model.json"
COMMON_PARTS = (
    *(Calibration, Svm, TermCounter, TermWeights, Unanimous),
    *(ComplementNB, DummyClassifier, MaxAbsScaler, MultinomialNB, Pipeline, SVC, TfidfTransformer),
)
RENAMED_SINCE_1 = {"Recipe": "Hyperparameters", "recipe_": "hyperparameters_"}

Header = TypeVar("Header")


class _Index(msgspec.Struct):
    kind: str
    version: int
    header: msgspec.Raw
    estimator: Any = None


class _ForbiddenError(Exception):
    """The file asks for something that is no part of a model."""


def write_model_file(
    path: str | PathLike[str],
    kind: str,
    header: Any,
    estimator: Any,
    *,
    inputs: Iterable[Path] = (),
) -> None:
    """`kind` is the command that makes such models, and `header` anything that JSON can hold."""
    arrays: dict[str, bytes] = {}
    index = _Index(
        kind, VERSION, msgspec.Raw(msgspec.json.encode(header)), _encoded(estimator, arrays)
    )
    with (
        output_path(Path(path), MODEL, inputs=inputs) as partial,
        zipfile.ZipFile(partial, "w") as file,
    ):
        # The index comes first, which is how a model is known. Without dates, equal models are
        # equal files.
        for name, content in {INDEX: msgspec.json.encode(index), **arrays}.items():
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def read_model_file(
    path: str | PathLike[str], kind: str, header_type: type[Header], parts: Iterable[type]
) -> tuple[Header, Any]:
    """The header and the estimator, which may hold instances of `parts` and `COMMON_PARTS`."""
    mend = f"Make it again with `{kind}`."
    with Path(path).open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as file:
                index = msgspec.json.decode(_bounded(file, path).read(INDEX), type=_Index)
                if index.kind != kind:
                    problem = f"this model is from `{index.kind}`, but one from `{kind}` is needed."
                    raise InputError(path, problem)
                if index.version > VERSION:
                    problem = f"this model has format {index.version}. Upgrade Ontolift to read it."
                    raise InputError(path, problem)
                if index.version == 1:
                    file = _bounded(zipfile.ZipFile(io.BytesIO(file.read("estimator.skops"))), path)
                    index.estimator = _from_format_1(msgspec.json.decode(file.read("schema.json")))
                classes = {part.__name__: part for part in (*COMMON_PARTS, *parts)}
                estimator = _decoded(index.estimator, file, classes)
                return msgspec.json.decode(index.header, type=header_type), estimator
        except InputError:
            raise
        except _ForbiddenError as error:
            problem = f"this model asks for code that is not allowed: {error!s:.60}. {mend}"
            raise InputError(path, problem) from None
        except Exception as error:  # Damage can surface as nearly any error of zip, JSON or NumPy.
            raise InputError(path, f"this is not a model, or a damaged one. {mend}") from error


def _bounded(file: zipfile.ZipFile, path: str | PathLike[str]) -> zipfile.ZipFile:
    if sum(member.file_size for member in file.infolist()) > MAX_BYTES:
        raise InputError(path, f"this is past the limit of {MAX_BYTES >> 30} GB.")
    return file


def _encoded(value: Any, arrays: dict[str, bytes]) -> Any:
    """`value` as JSON, in which an object's key says what it stands for. It fills `arrays`."""

    def stored(suffix: str, save: Callable[[Any, Any], None]) -> str:
        name = f"arrays/{len(arrays)}.{suffix}"
        save(buffer := io.BytesIO(), value)
        arrays[name] = buffer.getvalue()
        return name

    def each(items: Iterable[Any]) -> list[Any]:
        return [_encoded(item, arrays) for item in items]

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case dict():
            return {"dict": [each(item) for item in value.items()]}
        case np.ndarray() if value.dtype == object:
            return {"strings": each(value)}
        case np.ndarray():
            return {"array": stored("npy", np.save)}
        case _ if sparse.issparse(value):
            return {"sparse": stored("npz", sparse.save_npz)}
        case _ if hasattr(value, "__dict__") and not callable(value):
            state = _encoded(value.__getstate__() or {}, arrays)
            return {"class": type(value).__name__, "state": state}
    raise OntoliftError(f"A model file cannot hold a {type(value).__name__}.")


def _decoded(node: Any, file: zipfile.ZipFile, classes: dict[str, type]) -> Any:
    def each(items: Iterable[Any]) -> list[Any]:
        return [_decoded(item, file, classes) for item in items]

    match node:
        case list():
            return each(node)
        case {"tuple": items}:
            return tuple(each(items))
        case {"dict": items}:
            return dict(each(items))
        case {"strings": items}:
            return np.array(each(items), dtype=object)
        case {"array": name}:
            array = np.load(io.BytesIO(file.read(name)), allow_pickle=False)
            return array if array.ndim else array.item()
        case {"sparse": name}:
            matrix = sparse.load_npz(io.BytesIO(file.read(name)))
            matrix.check_format()
            return matrix
        case {"class": name, "state": state} if name in classes:
            part: Any = object.__new__(classes[name])
            vars(part).update(_decoded(state, file, classes))
            vars(part).pop("_sklearn_version", None)
            return part
        case dict():
            raise _ForbiddenError(node["class"])
    return node


def _from_format_1(node: dict[str, Any]) -> Any:
    """Format 1 held the estimator in skops's format. This is one of its nodes, in ours."""
    content: Any = node.get("content")
    match node["__loader__"]:
        case "JsonNode":
            return msgspec.json.decode(content)
        case "ListNode":
            return [_from_format_1(item) for item in content]
        case "TupleNode":
            return {"tuple": [_from_format_1(item) for item in content]}
        case "DictNode":
            return {
                "dict": [[RENAMED_SINCE_1.get(k, k), _from_format_1(v)] for k, v in content.items()]
            }
        case "NdArrayNode" if node["type"] == "json":
            return {"strings": [_from_format_1(item) for item in content]}
        case "NdArrayNode":
            return {"array": node["file"]}
        case "SparseMatrixNode":
            return {"sparse": node["file"]}
        case "ObjectNode":
            name = RENAMED_SINCE_1.get(node["__class__"], node["__class__"])
            return {"class": name, "state": _from_format_1(content) if content else {"dict": []}}
    raise _ForbiddenError(node["__class__"])
