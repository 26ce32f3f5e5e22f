"""Every Cypher query that Ontolift runs, one to a file."""

import re
from functools import cache
from importlib.resources import files


@cache
def query(name: str, /, **literals: str | int) -> str:
    """The text of a query such as "engine/distances", with each `{{gap}}` filled from `literals`.

    Gaps stand only where Cypher takes no parameter: labels, types, index names and path lengths.
    They take nothing but words, numbers and `A|B`, so no user's text can become code.
    """

    def fill(gap: re.Match[str]) -> str:
        literal = str(literals[gap[1]])
        if not re.fullmatch(r"\w+(\|\w+)*", literal, re.ASCII):
            raise ValueError(f"{gap[1]} must be a word or a whole number, not {literal!r}")
        return literal

    text = files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", fill, text)
