"""A record of tagged fields, as RIS, MEDLINE and Ovid write them."""

from collections import defaultdict

from ontolift_loaders.documents.fields import squeezed
from ontolift_loaders.io.source import MAX_RECORD, Source

AS_TYPED = str.maketrans("\xa0–—", " --")


def tag_area(line: str) -> str:
    """The start of a line, with the spaces and dashes that word processors alter put back."""
    start = line[:16]
    return start if start.isascii() else start.translate(AS_TYPED)


class Record:
    """The fields of one record. A tag can repeat, and a field can run over several lines."""

    def __init__(self, source: Source, line: int) -> None:
        self.source, self.line = source, line
        self.fields: list[tuple[str, list[str]]] = []
        self._by_tag: defaultdict[str, list[list[str]]] = defaultdict(list)
        self._size = 0

    def __contains__(self, tag: str) -> bool:
        return tag in self._by_tag

    def add(self, tag: str, value: str) -> None:
        self._size += len(value) + 6  # With room for its tag, so that empty fields count too.
        if self._size > MAX_RECORD:
            raise self.source.too_long(f"line {self.line}")
        lines = [value] if (value := value.strip()) else []
        self.fields.append((tag, lines))
        self._by_tag[tag].append(lines)

    def extend(self, line: str) -> None:
        """Add a line to the last field."""
        self._size += len(line)
        if self._size > MAX_RECORD:
            raise self.source.too_long(f"line {self.line}")
        if self.fields and (line := line.strip()):
            self.fields[-1][1].append(line)

    def values(self, *tags: str) -> list[str]:
        """The fields under `tags` that are not empty, each joined into one line."""
        fields = (lines for tag in tags for lines in self._by_tag.get(tag, ()))
        return [squeezed(" ".join(lines)) for lines in fields if lines]

    def lines(self, *tags: str) -> list[str]:
        """The lines under `tags`, for lists that have an item on each line."""
        return [line for tag in tags for lines in self._by_tag.get(tag, ()) for line in lines]

    def first(self, *tags: str) -> str:
        for tag in tags:
            for lines in self._by_tag.get(tag, ()):
                if lines:
                    return squeezed(" ".join(lines))
        return ""

    def whole(self, *tags: str) -> str:
        """All the text under the first of `tags` that has any."""
        return next(filter(None, (" ".join(dict.fromkeys(self.values(tag))) for tag in tags)), "")
