"""HTML pages that need no other file and no network, and that share one look.

A template extends "base.html" and fills its blocks `title`, `style`, `body` and `script`.
"""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ontolift_loaders.phrasing import counted


def render_page(template: str, /, **data: Any) -> bytes:
    """`template` is a path in the package, such as "study/report.html". Values are escaped."""
    return _templates().get_template(template).render(data).encode(errors="replace")


@cache
def _templates() -> Environment:
    here = Path(__file__).parent
    templates = Environment(
        loader=FileSystemLoader([here, here.parents[1]]), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"counted": counted, "thousands": "{:,}".format}
    return templates
