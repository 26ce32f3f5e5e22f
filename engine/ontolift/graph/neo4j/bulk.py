"""The fast way to stage a large graph: Neo4j's offline importer.

It makes a whole new database, so it is used only on a local server whose database is empty.
"""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from ontolift._support.background import in_background
from ontolift.graph.neo4j import schema, server
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.neo4j.core import Core
from ontolift.graph.neo4j.lock import load_lock
from ontolift.graph.neo4j.swap import DATABASE, SCRATCH, is_empty, swap_apart
from ontolift.graph.tables import GraphTables

log = logging.getLogger(__name__)

FEWEST_CONCEPTS = 200_000
"""Below this, Bolt has finished before the importer and a restart would."""
MOST_CONCEPTS_AT_ONCE = 2_000_000
"""Beyond this, the importer and other work together would raise a load's peak memory."""
SEPARATOR = "\x1f"


def stage(
    connection: Connection,
    generation: str,
    tables: GraphTables,
    core: Core,
    meanwhile: Callable[[], object],
) -> bool:
    """If that is safe and worthwhile, import the generation and call `meanwhile`. Say if it was."""
    local = connection.local
    if not local or len(tables.concepts) < FEWEST_CONCEPTS or not is_empty(connection):
        return False
    # The swap needs the transaction logs inside the database, as the launcher puts them.
    logs_inside = any((local.home / DATABASE).glob("neostore.transaction.*"))
    if not (logs_inside and all(map(_fits_csv, (tables.concepts, tables.isa, tables.relations)))):
        return False
    with load_lock(connection):
        if not is_empty(connection):  # Another load got there first.
            return False
        log.info("Importing %s concepts with Neo4j's bulk importer", f"{len(tables.concepts):,}")
        shutil.rmtree(local.home / SCRATCH, ignore_errors=True)
        scratch = local.home / SCRATCH / generation
        try:
            _write_files(scratch, tables, core)
            if len(tables.concepts) <= MOST_CONCEPTS_AT_ONCE:
                with in_background(_import, scratch, generation):
                    meanwhile()
            else:
                meanwhile()
                _import(scratch, generation)
        except BaseException:
            shutil.rmtree(local.home / SCRATCH, ignore_errors=True)
            raise
        swap_apart(local, generation)
    return True


def _fits_csv(table: pl.DataFrame) -> bool:
    """The importer has no way to escape its list separator, or to write an empty item."""
    item = pl.element()
    awkward = item.str.contains(SEPARATOR, literal=True) | (item == "")
    return not any(
        table.select(pl.col(pl.List(pl.String)).list.eval(awkward).list.any().any()).row(0)
    )


def _write_files(scratch: Path, tables: GraphTables, core: Core) -> None:
    # The importer goes through each file in order, and gains nothing from a large page cache.
    server.prepare(scratch, server.SETTINGS.replace("pagecache.size=1g", "pagecache.size=100m"))
    texts = pl.col(pl.List(pl.String)).list.join(SEPARATOR).name.suffix(":string[]")
    numbers = pl.col("code_names", "ontolift_anchor").cast(pl.List(pl.String)).list.join(SEPARATOR)
    nodes = schema.node_properties(tables.concepts, core).with_row_index(":ID")
    nodes.select(~pl.selectors.list(), texts, numbers.name.suffix(":long[]")).rename(
        {"descendants": "descendants:long"}
    ).sink_csv(scratch / "concepts.csv", quote_style="non_numeric")
    schema.relationships(tables).select(
        pl.col("subject").alias(":START_ID"),
        pl.col("type").alias(":TYPE"),
        pl.col("object").alias(":END_ID"),
        texts,
        pl.lit(True).alias("ontolift:boolean"),
    ).sink_csv(scratch / "edges.csv", quote_style="non_numeric")
    first = len(tables.concepts)
    pl.DataFrame({"number:long": np.arange(core.size)}).with_row_index(":ID", first).write_csv(
        scratch / "core.csv"
    )
    pl.concat(
        pl.DataFrame(links + first, [":START_ID", ":END_ID"], orient="row").with_columns(
            pl.lit(type_).alias(":TYPE")
        )
        for type_, links in core.links_by_type().items()
    ).write_csv(scratch / "links.csv")


def _import(scratch: Path, generation: str) -> None:
    server.run_admin(
        scratch,
        [
            *("database", "import", "full"),
            f"--nodes={generation}:Concept:OntoliftConcept=concepts.csv",
            f"--nodes={generation}_core=core.csv",
            "--relationships=edges.csv",
            "--relationships=links.csv",
            "--id-type=actual",
            "--array-delimiter=U+001F",
            "--multiline-fields=true",
            "--legacy-style-quoting=false",
            "--bad-tolerance=0",
            "--max-off-heap-memory=1g",
        ],
    )
