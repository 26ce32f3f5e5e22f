"""What is derived from a graph, when its cache is damaged, read-only or out of reach."""

import tempfile

import pytest

from ontolift._support import derived as caching
from ontolift._support.derived import derived_file


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return []


def fetch(builds):
    return derived_file("abc", "notes-1.txt", lambda path: builds.append(path.write_text("whole")))


def test_a_file_is_built_once_and_again_when_damaged(builds):
    path = fetch(builds)
    assert (fetch(builds), len(builds)) == (path, 1)
    path.write_text("hole!")
    assert (fetch(builds).read_text(), len(builds)) == ("whole", 2)


def test_a_failed_build_leaves_nothing_that_passes_as_whole(builds):
    with pytest.raises(ZeroDivisionError):
        derived_file("abc", "notes-1.txt", lambda path: path.write_text("half") / 0)
    assert fetch(builds).read_text() == "whole"


def test_a_complete_cache_is_only_read(builds, monkeypatch):
    def refuse(*_):
        raise PermissionError  # Permissions themselves would not stop root.

    path = fetch(builds)
    monkeypatch.setattr(caching, "_claim", refuse)
    assert (fetch(builds), len(builds)) == (path, 1)


def test_without_a_writable_cache_a_private_temporary_one_serves(builds, tmp_path):
    (tmp_path / "cache").touch()
    assert fetch(builds).read_text() == fetch(builds).read_text() == "whole"
    [spare] = tmp_path.glob("ontolift-cache-*")
    assert (len(builds), spare.stat().st_mode & 0o777) == (1, 0o700)


def test_enrich_works_without_a_writable_cache(cli, corpus, unbroken, builds, tmp_path):
    (tmp_path / "cache").touch()
    assert cli("enrich", corpus).out.encode() == unbroken
