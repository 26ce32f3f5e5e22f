"""Write a synthetic RRF release the size of UMLS, for measuring time and memory.

    python benchmarks/synthetic_umls.py FOLDER [--scale 0.1] [--seed 0] [--embed RRF_FOLDER]

The embedded release (by default open-rrf, under ONTOLIFT_DATA) is copied in unchanged, so that
real text has something to match. Everything else is invented, and every invented name holds a
word with "qx" in it, so that no text matches it. Real concepts gain invented parents and
children, which gives walks and searches the breadth that they have in UMLS.
"""

import argparse
import gzip
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from ontolift_loaders.io.output import replacing

Numbers = npt.NDArray[np.int64]

CONCEPTS, ATOMS, RELATIONS = 3_500_000, 17_000_000, 66_000_000
CHUNK = 500_000

SOURCES = {
    "SNOMEDCT_US": 22,
    "NCBI": 18,
    "MEDCIN": 14,
    "LNC": 12,
    "NCI": 9,
    "ICD10PCS": 7,
    "RXNORM": 5,
    "GO": 4,
    "OMIM": 3,
    "ICD10CM": 3,
    "FMA": 3,
}
TRANSLATIONS = {"SPA": "SCTSPA", "FRE": "MSHFRE", "GER": "MSHGER", "JPN": "MDRJPN"}
TERM_TYPES = {"SY": 60, "PT": 20, "FN": 12, "AB": 8}
TYPES = {"T204": 20, "T033": 14, "T061": 14, "T002": 9, "T047": 8, "T109": 8, "T116": 7, "T201": 7}
TYPES |= {"T200": 5, "T023": 4, "T028": 4}
# The share of the hierarchy at each depth, in thousandths, below the roots.
LEVELS = (0.1, 1, 6, 25, 70, 130, 175, 185, 155, 110, 70, 40, 20, 9, 3, 0.9)
# Relations that are no part of the hierarchy: REL, RELA, their inverses, and their share.
OTHER_RELATIONS = (
    ("RO", "has_finding_site", "RO", "finding_site_of", 28),
    ("RO", "has_component", "RO", "component_of", 24),
    ("SY", "has_translation", "SY", "translation_of", 18),
    ("RO", None, "RO", None, 10),
    ("RQ", "mapped_from", "RQ", "mapped_to", 10),
    ("AQ", None, "QB", None, 4),
    ("RB", None, "RN", None, 4),
    ("RB", "has_tradename", "RN", "tradename_of", 2),
)


def embedded_file(folder: Path, table: str) -> bytes:
    plain, packed = folder / f"{table}.RRF", folder / f"{table}.RRF.gz"
    if plain.exists():
        return plain.read_bytes()
    return gzip.decompress(packed.read_bytes()) if packed.exists() else b""


def rows(*columns: pl.Series | str | None) -> pl.DataFrame:
    """RRF rows. The extra, empty column gives each its closing bar."""
    return pl.select(
        pl.lit(column, pl.String).alias(str(place)) for place, column in enumerate([*columns, None])
    )


def numbered(prefix: str, numbers: Numbers, digits: int) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String).str.zfill(digits)


def chunks(count: int) -> Iterator[Numbers]:
    for start in range(0, count, CHUNK):
        yield np.arange(start, min(start + CHUNK, count))


@dataclass(frozen=True)
class Links:
    """Pairs of rows in `Generator.cuis`. The second is the broader."""

    first: Numbers
    second: Numbers


class Generator:
    """Invented concepts come first in `cuis`, the roots and then level after level."""

    def __init__(self, embed: Path, scale: float, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        atoms = pl.read_csv(
            embedded_file(embed, "MRCONSO"),
            separator="|",
            quote_char=None,
            has_header=False,
            infer_schema=False,
        )
        cui, term_type, name = (atoms.to_series(column) for column in (0, 12, 14))
        real = cui.unique(maintain_order=True)
        self.concepts = round(scale * (CONCEPTS - len(real)))
        self.atoms = round(scale * (ATOMS - len(atoms)))
        self.relations = round(scale * (RELATIONS - embedded_file(embed, "MRREL").count(b"\n")))
        free = numbered("C", np.arange(3_000_000, 3_000_000 + 2 * self.concepts + len(real)), 7)
        free = free.filter(~free.is_in(real.implode()))
        self.cuis = pl.concat([free.head(self.concepts), real])
        self.retired = free.slice(self.concepts, self.concepts * 6 // 10)
        is_heading = real.is_in(cui.filter(term_type == "MH").implode())
        self.headings = self.concepts + np.flatnonzero(is_heading.to_numpy())
        self.source = self.drawn(SOURCES, len(self.cuis))
        self.invented_words = self.invent_words(max(self.concepts // 3, 1000))
        words = name.str.to_lowercase().str.extract_all("[a-z]{4,}").explode().drop_nulls()
        counts = words.alias("word").value_counts().sort("count", "word", descending=True)
        self.real_words = counts["word"].head(20_000)

    def drawn(self, shares: dict[str, int], count: int) -> pl.Series:
        return pl.Series(list(shares)).gather(self.weighted(list(shares.values()), count))

    def weighted(self, weights: Any, count: int) -> Numbers:
        return self.random.choice(len(weights), count, p=np.divide(weights, np.sum(weights)))

    def chance(self, probability: float, count: int) -> pl.Series:
        return pl.Series(self.random.random(count) < probability)

    def common(self, words: pl.Series, count: int) -> pl.Series:
        """Words by Zipf's law."""
        return words.gather((len(words) ** self.random.random(count)).astype(np.int64) - 1)

    def invent_words(self, count: int) -> pl.Series:
        syllables = pl.Series([a + b for a in "bcdfghklmnprstvz" for b in "aeiou"])
        a, b, c, d = (syllables.gather(self.random.integers(80, size=count)) for _ in range(4))
        return a + b + "qx" + c + d

    def phrases(self, concepts: Numbers) -> pl.Series:
        """A concept's names share one word. Many start with a real word, as a matcher would see."""
        count = len(concepts)
        parts = [
            (self.common(self.real_words, count), 0.5),
            (self.invented_words.gather(concepts % len(self.invented_words)), 1),
            (self.common(self.invented_words, count), 0.9),
            *((self.common(self.real_words, count), share) for share in (0.8, 0.5, 0.3, 0.2, 0.1)),
        ]
        present = [pl.when(self.chance(share, count)).then(words) for words, share in parts]
        return pl.select(pl.concat_str(present, separator=" ", ignore_nulls=True)).to_series()

    def names(self) -> Iterator[pl.DataFrame]:
        sizes = 1 + self.random.multinomial(
            self.atoms - self.concepts, self.random.dirichlet(np.full(self.concepts, 0.6))
        )
        owners = np.repeat(np.arange(self.concepts), sizes)
        starts = np.cumsum(sizes) - sizes
        for atoms in chunks(self.atoms):
            concepts, count = owners[atoms], len(atoms)
            first = pl.Series(atoms == starts[concepts])
            root = first & pl.Series(concepts < len(SOURCES))
            # Shared names are ambiguous: most have a few senses, and some have hundreds.
            shared = (self.random.random(count) ** 1.7 * (self.concepts // 60)).astype(np.int64)
            # Sources often repeat each other's strings.
            repeats = ~first & self.chance(0.2, count)
            language = self.drawn(dict.fromkeys(TRANSLATIONS, 1), count)
            foreign = ~first & self.chance(0.38, count)
            table = pl.select(
                name=pl.when(self.chance(0.015, count))
                .then(self.invented_words.gather(shared))
                .when(~repeats)
                .then(self.phrases(concepts))
                .forward_fill()
                .backward_fill(),
                language=pl.when(foreign).then(language).otherwise(pl.lit("ENG")),
                source=pl.when(root)
                .then(pl.lit("SRC"))
                .when(foreign)
                .then(language.replace(TRANSLATIONS))
                .when(first | self.chance(0.6, count))
                .then(self.source.gather(concepts))
                .otherwise(self.drawn(SOURCES, count)),
                status=pl.when(first).then(pl.lit("P")).otherwise(pl.lit("S")),
                suppress=pl.when(~first & self.chance(0.2, count))
                .then(pl.lit("O"))
                .otherwise(pl.lit("N")),
            )
            code = numbered("9", concepts, 8)
            yield rows(
                *(self.cuis.gather(concepts), table["language"], table["status"]),
                *(numbered("L", atoms, 8), "PF", numbered("S", atoms, 8), "Y"),
                *(numbered("A", atoms, 8), numbered("", atoms, 9), code, None, table["source"]),
                *(self.drawn(TERM_TYPES, count), code, table["name"], "0", table["suppress"], None),
            )

    def hierarchy(self) -> Links:
        """About half of the concepts, in levels. Siblings are neighbours, and second parents are
        mostly near the first, which keeps the number of ancestors near SNOMED CT's."""
        sizes = np.maximum(np.multiply(LEVELS, self.concepts * 0.55 / 1000), 2).astype(np.int64)
        bounds = np.cumsum([0, len(SOURCES), *sizes])
        children, parents = [], []
        for (top, start), (_, end) in pairwise(pairwise(bounds)):
            level = np.arange(start, end)
            fertility = self.random.pareto(1.3, start - top)  # Its long tail makes the hubs.
            first = top + np.sort(self.weighted(fertility, len(level)))
            near = np.clip(first + self.random.integers(-6, 7, len(level)), top, start - 1)
            anywhere = self.random.integers(top, start, len(level))
            for choice, share in ((first, 1), (near, 0.55), (anywhere, 0.07)):
                chosen = self.random.random(len(level)) < share
                children.append(level[chosen])
                parents.append(choice[chosen])
        # Real headings gain parents from the middle levels.
        children.append(self.headings)
        parents.append(self.random.integers(bounds[3], bounds[7], len(self.headings)))
        child, parent = np.concatenate(children), np.concatenate(parents)
        # Sources that disagree make cycles, and two atoms of one concept make a self-loop.
        reversed_ = self.random.choice(np.flatnonzero(parent >= bounds[4]), self.concepts // 1300)
        loops = self.random.choice(child, len(child) // 60)
        return Links(
            np.concatenate([child, parent[reversed_], loops]),
            np.concatenate([parent, child[reversed_], loops]),
        )

    def both_ways(
        self, links: Links, rel: str, rela: str | None, inverse: str, inverse_rela: str | None
    ) -> Iterator[pl.DataFrame]:
        for chunk in chunks(len(links.first)):
            first, second = links.first[chunk], links.second[chunk]
            source = self.source.gather(first)
            ends = [
                (self.cuis.gather(end), numbered("A", end, 8), "SCUI") for end in (first, second)
            ]
            for one, label, other, detail in (
                (ends[0], rel, ends[1], rela),
                (ends[1], inverse, ends[0], inverse_rela),
            ):
                identifier = numbered("R", self.random.integers(10**9, size=len(chunk)), 9)
                yield rows(
                    *(*one, label, *other, detail, identifier),
                    *(None, source, source, "0", "Y", "N", None),
                )

    def relation_rows(self) -> Iterator[pl.DataFrame]:
        tree = self.hierarchy()
        # Translations and other sources state many of the same links again.
        again = self.random.integers(len(tree.first), size=len(tree.first) * 8 // 10)
        leaves = np.arange(self.concepts * 7 // 10, self.concepts)
        mapped = self.random.choice(leaves, len(leaves) // 3, replace=False)
        broader = np.concatenate([np.tile(self.headings, 5), np.unique(tree.second)])
        twins = self.random.choice(leaves[:-1], self.concepts // 200, replace=False)
        kinds: list[tuple[Links, str, str | None, str, str | None]] = [
            (tree, "PAR", "inverse_isa", "CHD", "isa"),
            (Links(tree.first[again], tree.second[again]), "PAR", None, "CHD", None),
            (
                Links(mapped, self.random.choice(broader, len(mapped))),
                *("RB", "mapped_from", "RN", "mapped_to"),
            ),
            (Links(twins, twins + 1), "SY", "same_as", "SY", "same_as"),
        ]
        for kind in kinds:
            yield from self.both_ways(*kind)
        pairs = self.relations // 2 - sum(len(kind[0].first) for kind in kinds)
        for rel, rela, inverse, inverse_rela, share in OTHER_RELATIONS:
            first, second = self.random.integers(self.concepts, size=(2, pairs * share // 100))
            yield from self.both_ways(Links(first, second), rel, rela, inverse, inverse_rela)

    def types(self) -> Iterator[pl.DataFrame]:
        for chunk in chunks(self.concepts * 11 // 10):
            cuis, types = self.cuis.gather(chunk % self.concepts), self.drawn(TYPES, len(chunk))
            yield rows(cuis, types, "A1.2.3", "Synthetic Type", numbered("AT", chunk, 8), None)

    def definitions(self) -> Iterator[pl.DataFrame]:
        for chunk in chunks(self.concepts // 7):
            concepts = self.random.integers(self.concepts, size=len(chunk))
            phrases = [self.phrases(concepts).alias(str(place)) for place in range(5)]
            text = pl.select(pl.concat_str(phrases, separator=", ")).to_series()
            yield rows(
                *(self.cuis.gather(concepts), numbered("A", chunk, 8), numbered("AT", chunk, 8)),
                *(None, self.source.gather(concepts), text, "N", None),
            )

    def history(self) -> Iterator[pl.DataFrame]:
        successors = self.cuis.gather(self.random.integers(self.concepts, size=len(self.retired)))
        fate = self.drawn({"SY": 15, "RO": 60, "RB": 25}, len(self.retired))
        yield rows(self.retired, "2020AA", fate, None, None, successors, "Y")

    def ranks(self) -> Iterator[pl.DataFrame]:
        kinds = pl.DataFrame(
            [(s, t) for s in SOURCES for t in TERM_TYPES], ["s", "t"], orient="row"
        )
        yield rows(numbered("", np.arange(len(kinds)) + 100, 4), kinds["s"], kinds["t"], "N")


def write_release(folder: Path, embed: Path, scale: float = 1.0, seed: int = 0) -> None:
    generator = Generator(embed, scale, seed)
    for table, blocks in (
        ("MRCONSO", generator.names()),
        ("MRREL", generator.relation_rows()),
        ("MRSTY", generator.types()),
        ("MRDEF", generator.definitions()),
        ("MRCUI", generator.history()),
        ("MRRANK", generator.ranks()),
    ):
        with replacing(folder / f"{table}.RRF") as partial, partial.open("wb", buffering=0) as file:
            file.write(embedded_file(embed, table))
            for block in blocks:
                block.write_csv(file, include_header=False, separator="|", quote_style="never")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a new or empty folder; full size takes 9 GB")
    parser.add_argument("--scale", type=float, default=1.0, help="of the invented part: 0.001 to 1")
    parser.add_argument("--seed", type=int, default=0)
    open_rrf = Path(os.environ.get("ONTOLIFT_DATA", "data"), "ontology", "open-rrf")
    parser.add_argument("--embed", type=Path, default=open_rrf, help="a folder of RRF files")
    options = parser.parse_args()
    if not 0.001 <= options.scale <= 1:
        parser.error("--scale must be between 0.001 and 1.")
    if not any(options.embed.glob("MRCONSO.RRF*")):
        parser.error(f"{options.embed} has no MRCONSO.RRF. Set ONTOLIFT_DATA, or use --embed.")
    if any(options.folder.glob("*.RRF*")):
        parser.error(f"{options.folder} already holds a release. Name another folder.")
    write_release(options.folder, options.embed, options.scale, options.seed)


if __name__ == "__main__":
    main()
