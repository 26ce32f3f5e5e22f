"""Results that are a table."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars


class Tabular:
    def _table(self) -> tuple[Iterable[Mapping[str, Any]], list[str] | None]:
        """The rows, and the columns unless the rows tell them."""
        raise NotImplementedError

    def to_polars(self) -> "polars.DataFrame":
        """The rows as a polars data frame."""
        import polars

        rows, columns = self._table()
        return polars.DataFrame(list(rows), columns, infer_schema_length=None, strict=False)

    def to_pandas(self) -> Any:
        """The rows as a pandas data frame."""
        import pandas

        rows, columns = self._table()
        return pandas.DataFrame(list(rows), columns=columns)
