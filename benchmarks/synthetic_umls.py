"""Write a synthetic RRF release the size of UMLS, for measuring time and memory.

    python benchmarks/synthetic_umls.py FOLDER [--scale 0.1] [--seed 0] [--embed RRF_FOLDER]

It has as many rows of each source, relation and term type as NLM's published tables give (by
default umls-sources, under ONTOLIFT_DATA). The embedded release (by default open-rrf) is copied in
unchanged and counts towards them, so that real text has something to match. Everything else is
invented, and every invented name holds a word with "qx" in it, so that no text matches it. Real
concepts gain invented parents and children, which gives walks the breadth that they have in UMLS.
"""

import argparse
import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from ontolift_loaders.io import replacing
from ontolift_loaders.ontologies.sources import Meaning, link_of, may_be_parent

Numbers = npt.NDArray[np.int64]

CONCEPTS, CYCLES = 3_500_000, 2_450
CHUNK = 500_000

# The tables do not give a source's language. These all count as Spanish.
TRANSLATION = re.compile(
    r"(MSH|MDR|WHO|MTHMST|ICPC|ICPC2E|ICD10|ICPC2ICD10)(?!ENG)[A-Z]{3}(?<!PCS)|(LNC)-.*|(CPT)SP"
    r"|(SCT)SPA|(MEDLINEPLUS)_SPA|DMD(ICD10|UMD)|(KCD5)"
)
ORIGINALS = {"SCT": "SNOMEDCT_US", "KCD5": "ICD10", "ICPC2E": "ICPC", "ICPC2ICD10": "ICD10"}
OBSOLETE = "(?i)obsolete|non-current"
# SNOMED CT keeps its inactive relationships, which are about half.
HALF_SUPPRESSED = ("SNOMEDCT_US", "SCTSPA")
# The share of the concepts at each depth, in thousandths, below the roots.
LEVELS = (0.1, 1, 6, 25, 70, 130, 175, 185, 155, 110, 70, 40, 20, 9, 3, 0.9)
HEADINGS_LEVEL = 6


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


def either(condition: pl.Expr | pl.Series, yes: str, no: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(yes)).otherwise(pl.lit(no))


def chunks(count: int) -> Iterator[Numbers]:
    for start in range(0, count, CHUNK):
        yield np.arange(start, min(start + CHUNK, count))


def embedded_table(folder: Path, table: str, **columns: int) -> pl.DataFrame:
    content = embedded_file(folder, table)
    read = pl.read_csv(
        content, separator="|", quote_char=None, has_header=False, infer_schema=False
    )
    return pl.DataFrame({name: read.to_series(at).fill_null("") for name, at in columns.items()})


def still_to_write(file: Path, count: str, embedded: pl.DataFrame, scale: float) -> pl.DataFrame:
    """One of NLM's tables, with the `count` of each kind of row that the embedded release lacks."""
    kind = embedded.columns
    published = pl.read_csv(file, separator="\t").with_columns(pl.col(kind).fill_null(""))
    both = published.join(embedded.group_by(kind).len(), on=kind, how="left", maintain_order="left")
    lacking = (pl.col(count) - pl.col("len").fill_null(0)).clip(0)
    return both.with_columns(count=(lacking * scale).ceil().cast(pl.Int64)).filter(lacking > 0)


def original(source: str) -> str:
    """The source that this one translates, or itself."""
    match = TRANSLATION.fullmatch(source)
    stem = next(filter(None, match.groups())) if match else source
    return ORIGINALS.get(stem, stem)


class Generator:
    """Invented concepts come first in `cuis`, source after source, each beginning with its root.

    Every concept has one depth and one place from left to right, in whichever source it appears.
    So the sources mostly agree, and a concept has about as many ancestors as in SNOMED CT.
    """

    def __init__(self, embed: Path, statistics: Path, scale: float, seed: int) -> None:
        self.random, self.seed, self.scale = np.random.default_rng(seed), seed, scale
        atoms = embedded_table(embed, "MRCONSO", CUI=0, SAB=11, TTY=12, STR=14)
        links = embedded_table(embed, "MRREL", SAB=10, REL=3, RELA=7)
        terms = atoms.select("SAB", "TTY")
        self.term_types = still_to_write(statistics / "term_types.tsv", "atoms", terms, scale)
        self.relations = still_to_write(statistics / "relations.tsv", "rows", links, scale)
        self.semantic_types = pl.read_csv(statistics / "semantic_types.tsv", separator="\t")

        real = atoms["CUI"].unique(maintain_order=True)
        sizes = self.source_sizes(atoms)
        share = min(1, scale * (CONCEPTS - len(real)) / sum(sizes.values()))
        own_sizes = np.ceil(np.multiply(list(sizes.values()), share)).astype(np.int64)
        self.concepts = int(own_sizes.sum())
        self.roots = np.cumsum(own_sizes) - own_sizes
        self.own = dict(zip(sizes, np.split(np.arange(self.concepts), self.roots[1:]), strict=True))

        free = numbered("C", np.arange(3_000_000, 3_000_000 + 2 * self.concepts + len(real)), 7)
        free = free.filter(~free.is_in(real.implode()))
        self.cuis = pl.concat([free.head(self.concepts), real])
        self.retired = free.slice(self.concepts, self.concepts * 6 // 10)
        self.place = self.random.random(len(self.cuis))
        self.level = 1 + self.weighted(LEVELS, len(self.cuis))
        self.level[self.roots], self.level[self.concepts :] = 0, HEADINGS_LEVEL

        is_heading = real.is_in(atoms.filter(TTY="MH")["CUI"].implode()).to_numpy()
        shared = np.flatnonzero(np.r_[self.level[: self.concepts] > 0, is_heading])
        self.members = {"SRC": self.roots} | {
            source: np.r_[own, self.random.choice(shared, sizes[source] - len(own))]
            for source, own in self.own.items()
        }

        self.invented_words = self.invent_words(max(self.concepts // 3, 1000))
        words = atoms["STR"].str.to_lowercase().str.extract_all("[a-z]{4,}").explode().drop_nulls()
        counts = words.alias("word").value_counts().sort("count", "word", descending=True)
        self.real_words = counts["word"].head(20_000)

    def source_sizes(self, embedded: pl.DataFrame) -> dict[str, int]:
        """How many concepts each English source is to name, besides the embedded ones."""
        published = dict(self.semantic_types.group_by("SAB").agg(pl.sum("concepts")).rows())
        present = dict(embedded.group_by("SAB").agg(pl.n_unique("CUI")).rows())
        live = self.term_types.filter(~pl.col("meaning").str.contains(OBSOLETE))
        return {
            source: int(
                np.clip(self.scale * (published.get(source, 0) - present.get(source, 0)), 1, atoms)
            )
            for source, atoms in live.group_by("SAB", maintain_order=True)
            .agg(pl.sum("count"))
            .rows()
            if original(source) == source != "SRC"
        }

    def members_of(self, source: str) -> Numbers:
        """A source with no names of its own, such as a map, links those of the largest."""
        return self.members.get(original(source), max(self.members.values(), key=len))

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
        """Each source deals its live names out to its concepts in turn, so that each has one."""
        kinds = self.term_types.with_columns(
            obsolete=pl.col("meaning").str.contains(OBSOLETE),
            foreign=pl.col("SAB").is_in([s for s in self.term_types["SAB"] if original(s) != s]),
        ).sort("obsolete", "foreign", pl.col("SAB") == "SRC", maintain_order=True)
        dealt: Counter[str] = Counter()
        hands = []
        for source, count in kinds.select("SAB", "count").rows():
            members = self.members_of(source)
            hands.append(members[(dealt[source] + np.arange(count)) % len(members)])
            dealt[source] += count
        owners, kind = np.concatenate(hands), np.repeat(np.arange(len(kinds)), kinds["count"])
        order = np.argsort(owners, kind="stable")
        is_first = np.diff(owners[order], prepend=-1) > 0
        for atoms in chunks(len(order)):
            concepts, count = owners[order[atoms]], len(atoms)
            first = pl.Series(is_first[atoms])
            # Shared names are ambiguous: most have a few senses, and some have hundreds.
            shared = (self.random.random(count) ** 1.7 * (self.concepts // 60)).astype(np.int64)
            # Sources often repeat each other's strings.
            repeats = ~first & self.chance(0.2, count)
            table = kinds[kind[order[atoms]]].with_columns(
                name=pl.when(self.chance(0.015, count))
                .then(self.invented_words.gather(shared))
                .when(~repeats)
                .then(self.phrases(concepts))
                .forward_fill()
                .backward_fill(),
                language=either(pl.col("foreign"), "SPA", "ENG"),
                status=either(first & pl.Series(concepts < self.concepts), "P", "S"),
                suppress=either(pl.col("obsolete"), "O", "N"),
            )
            code = numbered("9", concepts, 8)
            yield rows(
                *(self.cuis.gather(concepts), table["language"], table["status"]),
                *(numbered("L", atoms, 8), "PF", numbered("S", atoms, 8), "Y"),
                *(numbered("A", atoms, 8), numbered("", atoms, 9), code, None, table["SAB"]),
                *(table["TTY"], code, table["name"], "0", table["suppress"], None),
            )

    def tree(self, source: str, count: int, random: np.random.Generator) -> tuple[Numbers, Numbers]:
        """Children, and parents one level up. Further parents lie near the first."""
        members = np.unique(self.members_of(source))
        members = members[np.lexsort([self.place[members], self.level[members]])]
        levels = np.split(members, np.flatnonzero(np.diff(self.level[members])) + 1)
        if len(levels) == 1:
            return np.resize(members, count), np.resize(members, count)
        fertility = np.random.default_rng([self.seed, len(members)])
        firsts, starts, ends = [], [0], []
        for above, level in pairwise(levels):
            shares = np.cumsum(fertility.pareto(1.3, len(above)))  # Its long tail makes the hubs.
            firsts.append(starts[-1] + np.searchsorted(shares / shares[-1], self.place[level]))
            ends.append(starts[-1] + len(above))
            starts.append(ends[-1])
        sizes = list(map(len, firsts))
        child = np.resize(random.permutation(sum(sizes)), count)
        aside = random.integers(-3, 4, count) * (np.arange(count) >= sum(sizes))
        bounds = np.repeat(starts[:-1], sizes)[child], np.repeat(ends, sizes)[child] - 1
        parent = np.clip(np.concatenate(firsts)[child] + aside, *bounds)
        return members[len(levels[0]) + child], members[parent]

    def links(self, source: str, rel: str, rela: str, count: int) -> tuple[Numbers, Numbers]:
        """The narrower and the broader ends. A kind of row and its mirror get the same."""
        random = np.random.default_rng([self.seed, zlib.crc32(source.encode()), count])
        meaning = link_of(source, rel, rela).meaning
        if may_be_parent(rel, rela) or meaning in (Meaning.IS_A, Meaning.LIFT):
            child, parent = self.tree(source, count, random)
            # Two atoms of one concept make a self-loop, and sources that disagree make cycles.
            parent = np.where(random.random(count) < 0.015, child, parent)
            if source == "NCI" and rel in ("PAR", "CHD") and "SNOMEDCT_US" in self.members:
                turned = round(2 * CYCLES * self.scale)  # Half meet a suppressed row.
                parent[:turned], child[:turned] = self.tree("SNOMEDCT_US", turned, random)
            return child, parent
        members = self.members_of(source)
        one, other = random.integers(len(members), size=(2, count))
        if rel == "SY":  # Synonyms lie in one concept, but for a tenth of the same_as rows.
            other = one - (rela == "same_as") * (random.random(count) < 0.1)
        return members[one], members[other]

    def relation_rows(self) -> Iterator[pl.DataFrame]:
        kinds, firsts, seconds = self.relations, [], []
        seen: Counter[tuple[str, int]] = Counter()
        for source, rel, rela, count in kinds.select("SAB", "REL", "RELA", "count").rows():
            narrower, broader = (
                end.astype(np.int32) for end in self.links(source, rel, rela, count)
            )
            link = link_of(source, rel, rela)
            is_oriented = link.is_listed or rel in ("PAR", "CHD", "RB", "RN")
            mirrored = link.mirrored if is_oriented else seen[source, count] % 2
            seen[source, count] += 1
            firsts.append(narrower if mirrored else broader)
            seconds.append(broader if mirrored else narrower)
        first, second = np.concatenate(firsts), np.concatenate(seconds)
        del firsts, seconds
        kind = np.repeat(np.arange(len(kinds), dtype=np.int16), kinds["count"])
        order = np.argsort(first, kind="stable")  # As in a release, a block holds many kinds.
        for chunk in chunks(len(order)):
            one, other = first[order[chunk]], second[order[chunk]]
            is_old = pl.col("SAB").is_in(HALF_SUPPRESSED) & pl.Series((one + other) % 2 == 1)
            table = kinds.select("SAB", "REL", "RELA")[kind[order[chunk]]].with_columns(
                pl.col("RELA").replace("", None), suppress=either(is_old, "O", "N")
            )
            yield rows(
                *(self.cuis.gather(one), numbered("A", one, 8), "SCUI", table["REL"]),
                *(self.cuis.gather(other), numbered("A", other, 8), "SCUI", table["RELA"]),
                *(numbered("R", chunk, 9), None, table["SAB"], table["SAB"]),
                *("0", "Y", table["suppress"], None),
            )

    def types(self) -> Iterator[pl.DataFrame]:
        for source, own in self.own.items():
            shares = dict(self.semantic_types.filter(SAB=source).select("TUI", "concepts").rows())
            typed = np.r_[own, own[::10]]
            types = self.drawn(shares or {"T033": 1}, len(typed))
            yield rows(
                self.cuis.gather(typed), types, "A1.2.3", "Type", numbered("AT", typed, 8), None
            )

    def definitions(self) -> Iterator[pl.DataFrame]:
        sources = pl.Series(list(self.own))
        for chunk in chunks(self.concepts // 7):
            concepts = self.random.integers(self.concepts, size=len(chunk))
            phrases = [self.phrases(concepts).alias(str(place)) for place in range(5)]
            text = pl.select(pl.concat_str(phrases, separator=", ")).to_series()
            source = sources.gather(np.searchsorted(self.roots, concepts, side="right") - 1)
            yield rows(
                *(self.cuis.gather(concepts), numbered("A", chunk, 8), numbered("AT", chunk, 8)),
                *(None, source, text, "N", None),
            )

    def history(self) -> Iterator[pl.DataFrame]:
        successors = self.cuis.gather(self.random.integers(self.concepts, size=len(self.retired)))
        fate = self.drawn({"SY": 15, "RO": 60, "RB": 25}, len(self.retired))
        yield rows(self.retired, "2020AA", fate, None, None, successors, "Y")

    def ranks(self) -> Iterator[pl.DataFrame]:
        kinds = self.term_types.reverse()
        yield rows(numbered("", np.arange(len(kinds)) + 100, 4), kinds["SAB"], kinds["TTY"], "N")


def write_release(
    folder: Path, embed: Path, statistics: Path, scale: float = 1.0, seed: int = 0
) -> None:
    generator = Generator(embed, statistics, scale, seed)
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
    data = Path(os.environ.get("ONTOLIFT_DATA", "data"), "ontology")
    parser.add_argument(
        "--embed", type=Path, default=data / "open-rrf", help="a folder of RRF files"
    )
    parser.add_argument(
        "--statistics", type=Path, default=data / "umls-sources", help="a folder of NLM's counts"
    )
    options = parser.parse_args()
    if not 0.001 <= options.scale <= 1:
        parser.error("--scale must be between 0.001 and 1.")
    if not any(options.embed.glob("MRCONSO.RRF*")):
        parser.error(f"{options.embed} has no MRCONSO.RRF. Set ONTOLIFT_DATA, or use --embed.")
    if not (options.statistics / "relations.tsv").exists():
        parser.error(f"{options.statistics} has no relations.tsv. Use --statistics.")
    if any(options.folder.glob("*.RRF*")):
        parser.error(f"{options.folder} already holds a release. Name another folder.")
    write_release(options.folder, options.embed, options.statistics, options.scale, options.seed)


if __name__ == "__main__":
    main()
