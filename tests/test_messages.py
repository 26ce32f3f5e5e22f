import logging

import pytest

from ontolift.cli.console import with_flags
from ontolift_loaders.errors import collecting_warnings, warn


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Add `replace=True`.", "Add --replace."),
        ("Name it with `text_column=`.", "Name it with --text-column."),
        ('Try `depth="all"` or `output=`.', "Try --depth all or -o."),
        ("Load with `prune_functional=False`.", "Load with --no-prune."),
        ("Make it again with `train`.", "Make it again with `train`."),
    ],
)
def test_commands_show_parameters_as_options(message, shown):
    assert with_flags(message) == shown


def test_warnings_reach_every_open_collector_though_logging_is_silent(caplog):
    caplog.set_level(logging.CRITICAL, "ontolift")
    with collecting_warnings() as outer:
        warn("first")
        with collecting_warnings() as inner:
            warn("100% second")
    warn("third")
    assert (outer, inner) == (["first", "100% second"], ["100% second"])
