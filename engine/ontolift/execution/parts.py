"""What a worker makes of one input file. A part counts only once its receipt is there."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from ontolift._support.checksums import Seal, seal
from ontolift_loaders.io.output import opened_output


class Receipt(msgspec.Struct):
    seal: Seal
    tally: dict[str, int]
    warnings: list[str]


class Part(NamedTuple):
    path: Path

    def write(self, batches: Iterable[tuple[bytes, Counter[str]]], warnings: list[str]) -> None:
        """Two workers may do this at once: each renames the same bytes into place."""
        tally = Counter[str]()
        with opened_output(self.path) as file:
            for lines, counts in batches:
                file.write(lines)
                tally.update(counts)
        with opened_output(self._receipt_path) as file:
            file.write(msgspec.json.encode(Receipt(seal(self.path), tally, warnings)))

    def receipt(self) -> Receipt | None:
        """None if the part is unfinished or damaged."""
        try:
            receipt = msgspec.json.decode(self._receipt_path.read_bytes(), type=Receipt)
            return receipt if receipt.seal.holds_for(self.path) else None
        except (FileNotFoundError, ValueError):
            return None

    def lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from file

    @property
    def _receipt_path(self) -> Path:
        return self.path.with_suffix(".receipt")
