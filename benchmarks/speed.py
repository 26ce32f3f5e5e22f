"""Speed and memory of whole processes, beside mmlite in the same run. Needs a quiet machine.

    python benchmarks/speed.py FOLDER [PART...] [--synthetic RELEASE]

FOLDER keeps the graphs and corpora from one part to the next. RELEASE is what
`synthetic_umls.py` wrote; the parts that begin with "full" need it.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import time
from contextlib import contextmanager
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from peer import mmlite_annotate, mmlite_build_index, plain_rrf, run

from ontolift.graph.neo4j import server
from ontolift.graph.neo4j.runtime import fetch_jars
from ontolift.graph.store import open_graph
from ontolift.paths import cache_folder
from ontolift_loaders.documents import read_documents

DATA = Path(os.environ["ONTOLIFT_DATA"]).resolve()
MANY, PEER_SAMPLE = 100_000, 1_000


def ontolift(*arguments, **options):
    return run([sys.executable, "-m", "ontolift", *arguments], **options)


def report(what, ours, peer=None, name="mmlite"):
    line = f"{what}: {ours.seconds:.2f} s, {ours.megabytes:,.0f} MB"
    if peer:
        line += f"; {name} {peer.seconds:.2f} s, {peer.megabytes:,.0f} MB"
        line += f"; time {ours.seconds / peer.seconds:.2f}x"
        line += f", memory {ours.megabytes / peer.megabytes:.2f}x"
    print(line, flush=True)


@cache
def abstracts():
    topics = [*DATA.glob("topics/ohsumed*"), *DATA.glob("topics/hallmarks*")]
    documents = read_documents([DATA / "screening", *topics])
    texts = ((d.title, d.abstract or d.body) for d in documents if d.abstract or d.body)
    return sorted(set(texts), key=lambda pair: pair[1][20:])  # No review stays together.


def corpus(size):
    """`size` abstracts, repeated if there are too few."""
    path = Path(f"abstracts-{size}.jsonl")
    with path.open("w") as file:
        for number, (title, abstract) in enumerate(islice(cycle(abstracts()), size)):
            print(json.dumps({"id": number, "title": title, "abstract": abstract}), file=file)
    return path


def enrich(size, graph="graph"):
    cost = ontolift("enrich", corpus(size), "-o", "enriched.jsonl", "--graph", graph)
    Path("enriched.jsonl").unlink()
    return cost


def fresh_load(release, graph, **options):
    """Load with no lexicon in the cache."""
    shutil.rmtree(cache_folder() / "lexicons", ignore_errors=True)
    return ontolift("load", release, "--graph", graph, "--replace", **options)


@contextmanager
def neo4j():
    home = Path("neo4j").resolve()
    try:
        yield server.start(home).uri
    finally:
        server.stop(home)
        shutil.rmtree(home)


def load(_):
    Path("rrf").mkdir(exist_ok=True)
    release = plain_rrf(DATA / "ontology/open-rrf", Path("rrf"))
    runs = [
        (fresh_load(release, "graph"), run(mmlite_build_index(release, "ivf"))) for _ in range(3)
    ]
    report("Embedded load, open-rrf", *map(statistics.median_low, zip(*runs, strict=True)))


def throughput(_):
    lines = (" ".join(" ".join(pair).split()) for pair in abstracts()[:PEER_SAMPLE])
    Path("sample.txt").write_text("".join(f"{n}|{line}\n" for n, line in enumerate(lines)))
    peer = PEER_SAMPLE / run(mmlite_annotate("ivf", "sample.txt"), stdout="found.json").seconds
    print(f"mmlite annotate --no-postag: {peer:,.0f} abstracts a second")
    for size in (MANY, len(abstracts())):
        rate = size / enrich(size).seconds
        print(f"enrich, {size:,} abstracts: {rate:,.0f} a second, {rate / peer:.0f}x", flush=True)


def limit(_):
    from ahocorasick_rs import AhoCorasick, MatchKind

    with open_graph("graph") as graph:
        names = {name.lower() for rows in graph.scan(["names"]) for name in rows["names"].explode()}
    automaton = AhoCorasick([name for name in names if len(name) >= 5], MatchKind.LeftmostLongest)
    started = time.perf_counter()
    for title, abstract in abstracts():
        automaton.find_matches_as_indexes(f"{title} {abstract}".lower())
    rate = len(abstracts()) / (time.perf_counter() - started)
    print(f"Bare Aho-Corasick scan, one core: {rate:,.0f} abstracts a second")


def tenfold(_):
    report("enrich, ten times the abstracts", enrich(MANY), enrich(MANY // 10), "a tenth")
    review = DATA / "screening/ADHD.csv"
    ontolift("train", review, "--label", "label_included", "-o", "model", "--graph", "graph")
    costs = [
        ontolift("predict", "model", corpus(size), "-o", "ranked.csv", "--graph", "graph")
        for size in (MANY, MANY // 10)
    ]
    report("predict, ten times the abstracts", *costs, "a tenth")


def on_neo4j(_):
    embedded = enrich(MANY)
    with neo4j() as address:
        ontolift("load", "rrf", "--graph", address)
        shutil.rmtree(cache_folder() / "lexicons")
        report("enrich on Neo4j, cold", enrich(MANY, address), embedded, "embedded")
        report("enrich on Neo4j, warm", enrich(MANY, address), embedded, "embedded")


def full_load(release):
    peer = run(mmlite_build_index(release, "full-ivf"))
    shutil.rmtree("full-ivf")
    report("Embedded load, synthetic", fresh_load(release, "full-graph"), peer)


def full_start(_):
    costs = [
        statistics.median_low([enrich(1, graph) for _ in range(5)])
        for graph in ("full-graph", "graph")
    ]
    report("One abstract, synthetic", *costs, "open-rrf")


def full_neo4j(release):
    def servers():
        running = server.running_in(Path("neo4j"))  # The bulk import restarts it.
        return [running.process] if running else []

    with neo4j() as address:
        cost = fresh_load(release, address, also=servers)
        report("Neo4j load, synthetic, with the server", cost)
        report("One abstract from it", enrich(1, address))


PARTS = [load, throughput, limit, tenfold, on_neo4j, full_load, full_start, full_neo4j]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=" ".join(part.__name__ for part in PARTS))
    parser.add_argument("--synthetic", type=lambda path: Path(path).resolve())
    given = parser.parse_args()

    jars = fetch_jars().parent
    given.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(given.folder)
    os.environ["ONTOLIFT_CACHE"] = str(Path("cache").resolve())
    if not cache_folder().exists():
        cache_folder().mkdir()
        (cache_folder() / "neo4j").symlink_to(jars)
    for part in PARTS:
        if part.__name__ in given.parts or not given.parts:
            part(given.synthetic)


if __name__ == "__main__":
    main()
