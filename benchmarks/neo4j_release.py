"""Time and peak memory, with the server's, of loading a release into a new Neo4j over Bolt.

    python benchmarks/neo4j_release.py RELEASE [--importer] [--compare DOCUMENTS]

`--compare` then loads the embedded store too, and checks that `load`, `enrich` and the analysts'
commands print the same bytes on both. Each store has a cache of its own.
"""

import argparse
import json
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from neo4j_common import fresh_server
from peer import run

from ontolift.graph.neo4j import server
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.neo4j.runtime import fetch_jars


def ontolift(arguments, graph, folder, **options):
    """What a command costs and prints."""
    folder.mkdir(exist_ok=True)
    os.environ["ONTOLIFT_CACHE"] = str(folder / "cache")
    command = [sys.executable, "-m", "ontolift", *arguments, "--graph", graph]
    cost = run(command, folder / "printed", **options)
    return cost, (folder / "printed").read_bytes()


def comparisons(documents):
    enrich = ["enrich", documents, "--jobs", 1]
    return [
        [*enrich, "--depth", "all"],
        [*enrich, "--wsd", "distance"],
        [*enrich, "--hierarchy", "MSH"],
        ["concept", "aspirin", "--up", "all", "--limit", "all", "--json"],
        ["stats", "--hierarchy", "MSH", "--json"],
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    parser.add_argument("--importer", action="store_true", help="allow the bulk importer")
    parser.add_argument("--compare", metavar="DOCUMENTS")
    given = parser.parse_args()

    load = ["load", given.release, "--json"]
    with fresh_server() as address, tempfile.TemporaryDirectory() as scratch:
        with closing(Connection(address)) as connection:
            home = connection.local.home
            if not given.importer:  # It is used only on an empty database.
                connection.write("CREATE (:Occupant)")
        # The importer restarts the server. Its jars are found through the cache.
        on_neo4j, embedded = Path(scratch, "neo4j"), Path(scratch, "embedded")
        (on_neo4j / "cache").mkdir(parents=True)
        (on_neo4j / "cache" / "neo4j").symlink_to(fetch_jars().parent)

        def servers():
            return [running.process] if (running := server.running_in(home)) else []

        cost, loaded = ontolift(load, address, on_neo4j, also=servers)
        summary = json.loads(loaded)["summary"]
        print(
            f"{summary['concepts']:,} concepts, {summary['edges']:,} ISA edges and "
            f"{sum(summary['relations'].values()):,} relations: {cost.seconds:,.0f} s, "
            f"{cost.megabytes:,.0f} MB with the server",
            flush=True,
        )
        differing = 0
        for command in [load, *comparisons(given.compare)] if given.compare else ():
            ours = loaded if command is load else ontolift(command, address, on_neo4j)[1]
            same = ours == ontolift(command, embedded / "graph", embedded)[1]
            differing += not same
            print(
                *command, f": {len(ours):,} bytes,", "the same" if same else "DIFFERENT", flush=True
            )
    sys.exit(differing)


if __name__ == "__main__":
    main()
