"""Finding duplicates: accuracy and speed beside bib-dedupe, and how time grows with the records.

    python benchmarks/duplicates.py --peer PYTHON

ONTOLIFT_DATA/duplicates holds a folder for each search, as in bib-dedupe's tests. PYTHON is that
of an environment with bib-dedupe installed. Times are processor seconds, without start-up or
reading files.
"""

import argparse
import csv
import json
import os
import random
import string
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from ontolift_loaders.documents import Document, read_documents
from ontolift_loaders.documents.duplicates import deduplicate

PEER = """
import json, os, sys
import pandas
from bib_dedupe.bib_dedupe import block, cluster, match, prep

records = pandas.read_csv(sys.argv[1])
start = sum(os.times()[:4])
groups = cluster(match(block(prep(records, cpu=1), cpu=1), cpu=1))
print(json.dumps([groups, sum(os.times()[:4]) - start]))
"""

Groups = list[list[str]]


def errors(groups: Groups, publication: dict[str, str]) -> tuple[int, int]:
    """Publications that were merged away, and duplicates that were left."""
    grouped = {id for group in groups for id in group}
    groups = groups + [[id] for id in publication if id not in grouped]
    held = sum(len({publication[id] for id in group}) for group in groups)
    return held - len(groups), held - len(set(publication.values()))


def ours(documents: list[Document]) -> tuple[Groups, float]:
    start = time.process_time()
    found = deduplicate(documents)
    seconds = time.process_time() - start
    return [[documents[at].id for at in group] for group in found.groups], seconds


def peer(python: str, records: Path) -> tuple[Groups, float]:
    run = subprocess.run([python, "-c", PEER, records], capture_output=True, text=True, check=True)
    groups, seconds = json.loads(run.stdout.splitlines()[-1])
    return groups, seconds


def compare(search: Path, python: str | None) -> None:
    records = search / "records_pre_merged.csv"
    documents = list(read_documents(records))
    with (search / "merged_record_ids.csv").open() as file:
        copies = [row["merged_ids"].split(";") for row in csv.DictReader(file)]
    publication = {d.id: d.id for d in documents} | {id: ids[0] for ids in copies for id in ids}
    duplicates = len(documents) - len(set(publication.values()))
    print(f"{search.name}: {len(documents):,} records, {duplicates} duplicates")
    results = {"Ontolift": ours(documents)}
    if python:
        results["bib-dedupe"] = peer(python, records)
    for name, (groups, seconds) in results.items():
        lost, missed = errors(groups, publication)
        ratio = seconds / results["Ontolift"][1]
        print(f"  {name:<10} lost {lost}, missed {missed}, {seconds:.2f} s ({ratio:.0f}x)")


def invented_search(size: int) -> Iterator[Document]:
    """Words and surnames follow Zipf's law, and a quarter of the records are reworded copies."""
    rng = random.Random(0)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 11))) for _ in range(50_000)
    ]
    weights = list(accumulate(1 / rank for rank in range(10, len(words) + 10)))

    def some(count: int) -> list[str]:
        return rng.choices(words, cum_weights=weights, k=count)

    for number in range(size * 3 // 4):
        page = rng.randint(1, 2000)
        details = {
            "authors": [f"{surname.title()}, A" for surname in some(5)],
            "journal": " ".join(["Journal of", *some(2)]),
            "volume": rng.randint(1, 150),
            "pages": f"{page}-{page + 8}",
        }
        document = Document(
            id=str(number),
            title="Editorial" if number % 100 == 1 else " ".join(some(12)),
            abstract=" ".join(some(200)),
            year=rng.randint(2000, 2025),
            extras=details,
        )
        yield document
        if number % 3 == 0:
            title = document.title.upper().replace("E", "AE", 1)
            yield replace(
                document, id=f"{number}b", title=title, abstract=f"{document.abstract} (c)"
            )


def growth(sizes: list[int]) -> None:
    for size in sizes:
        documents = list(invented_search(size))
        groups, seconds = ours(documents)
        lost, missed = errors(groups, {d.id: d.id.removesuffix("b") for d in documents})
        each = seconds / size * 1e6
        print(f"{size:,} invented records: {seconds:.1f} s, {each:.0f} µs each")
        print(f"  lost {lost}, missed {missed}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--sizes", type=int, nargs="*", default=[12_500, 50_000, 200_000])
    arguments = parser.parse_args()
    for search in sorted((Path(os.environ["ONTOLIFT_DATA"]) / "duplicates").iterdir()):
        compare(search, arguments.peer)
    growth(arguments.sizes)
