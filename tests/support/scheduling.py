"""Which tests share a worker, and which are left out of the quick run."""

import pytest

# Each is made once for a worker, so all its tests go to the same one.
SHARED_FIXTURES = {"neo4j_address": "neo4j", "java": "neo4j", "open_graph_folder": "open-rrf"}
SLOW_FIXTURES = {"data", "browser", "processes"}
SLOW_FOLDERS = {"cluster", "faults", "manual", "notebooks", "study"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        shared = [group for name, group in SHARED_FIXTURES.items() if name in item.fixturenames]
        shared += ["neo4j"] if item.get_closest_marker("neo4j") else []
        own_file = f"{item.path.parent.name}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(shared[0] if shared else own_file))
        if (
            shared
            or SLOW_FIXTURES & set(item.fixturenames)
            or item.path.parent.name in SLOW_FOLDERS
        ):
            item.add_marker(pytest.mark.slow)
