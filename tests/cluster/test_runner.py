"""`run` is `map`, wherever it runs."""

import os
import sys
from functools import partial

import pytest

from ontolift import OntoliftError
from ontolift.execution import run
from ontolift_loaders.errors import collecting_warnings, warn


@pytest.fixture(params=["here", "pool", "dask"])
def where(request):
    if request.param == "dask":
        return {"scheduler": request.getfixturevalue("cluster")}
    return {"jobs": 1 if request.param == "here" else 2}


def test_results_come_in_order_and_warnings_reach_the_caller(where):
    assert list(run(partial(pow, 2), range(20), **where)) == [2**n for n in range(20)]
    with collecting_warnings() as warnings:
        assert list(run(warn, ["one", "two"], **where, ordered=False)) == [None, None]
    assert sorted(warnings) == ["one", "two"]


def test_a_pool_takes_inputs_only_a_little_ahead_and_never_imports_the_commands():
    inputs = iter(["list(__import__('sys').modules), __import__('os').getpid()"] * 100)
    modules, worker = next(run(eval, inputs, jobs=2))
    assert len(list(inputs)) > 90
    assert worker != os.getpid()
    assert "ontolift.cli" in sys.modules
    assert "ontolift.cli" not in modules


@pytest.mark.parametrize("wrong", [{"jobs": 0}, {"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}])
def test_a_wrong_number_of_jobs_is_named(wrong):
    with pytest.raises(OntoliftError, match="`jobs=`"):
        run(abs, [1], **wrong)
