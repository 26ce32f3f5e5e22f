"""One versioned file for a model: a zip of a JSON header and an estimator in skops's format.

Nothing is pickled. Loading builds only arrays, scikit-learn's own estimators and the classes that
the caller names, and refuses a file that asks for anything else.
"""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import skops.io
from skops.io.exceptions import UntrustedTypesFoundException

from ontolift_loaders.errors import InputError
from ontolift_loaders.io.output import replacing

VERSION = 1
MAX_BYTES = 4 << 30
HEADER, ESTIMATOR = "model.json", "estimator.skops"

Header = TypeVar("Header")


class _Envelope(msgspec.Struct):
    kind: str
    version: int
    header: msgspec.Raw


def save_model(path: Path, kind: str, header: Any, estimator: Any) -> None:
    """`kind` is the command that makes such models, and `header` anything that JSON can hold."""
    envelope = {"kind": kind, "version": VERSION, "header": header}
    with (
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
    ):
        file.writestr(HEADER, msgspec.json.encode(envelope))
        file.writestr(ESTIMATOR, skops.io.dumps(estimator))


def load_model(
    path: Path, kind: str, header_type: type[Header], trusted: Iterable[type]
) -> tuple[Header, Any]:
    """The header and the estimator, which may hold instances of the `trusted` classes."""
    mend = f"Make it again with `{kind}`."
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as file:
                if sum(member.file_size for member in file.infolist()) > MAX_BYTES:
                    raise InputError(path, f"this is past the limit of {MAX_BYTES >> 30} GB.")
                envelope = msgspec.json.decode(file.read(HEADER), type=_Envelope)
                if envelope.kind != kind:
                    problem = (
                        f"this model is from `{envelope.kind}`, but one from `{kind}` is needed."
                    )
                    raise InputError(path, problem)
                if envelope.version != VERSION:
                    problem = f"this model has format {envelope.version}, not {VERSION}. {mend}"
                    raise InputError(path, problem)
                header = msgspec.json.decode(envelope.header, type=header_type)
                return header, skops.io.loads(file.read(ESTIMATOR), trusted=list(trusted))
        except InputError:
            raise
        except UntrustedTypesFoundException as error:
            raise InputError(
                path, f"this model asks for code that is not allowed. {mend}"
            ) from error
        except Exception as error:  # Damage can surface as nearly any error of zip, JSON or NumPy.
            raise InputError(path, f"this is not a model, or a damaged one. {mend}") from error
