"""Finding the tables of an RRF release among the files given, and their columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import polars as pl

from ontolift_loaders.errors import InputError
from ontolift_loaders.ontologies.delimited import Layout, read_blocks
from ontolift_loaders.ontologies.members import Member

UMLS, MEDGEN, RXNORM = "UMLS", "MedGen", "RxNorm"
IS_LIVE = pl.col("SUPPRESS").fill_null("N") == "N"

_CONSO = "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF"
_REL = "CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF"
_DOC = "DOCKEY VALUE TYPE EXPL"
_SAB = (
    "VCUI RCUI VSAB RSAB SON SF SVER VSTART VEND IMETA RMETA SLC SCC SRL TFR CFR CXTY TTYL ATNL "
    "LAT CENC CURVER SABIN SSN SCIT"
)
_STY = "CUI TUI STN STY ATUI CVF"

# For each family and kind of table: the file's name, and its columns in UMLS's words.
_TABLES = {
    UMLS: {
        "names": ("MRCONSO", _CONSO),
        "relations": ("MRREL", _REL),
        "types": ("MRSTY", _STY),
        "ranks": ("MRRANK", "RANK SAB TTY SUPPRESS"),
        "definitions": ("MRDEF", "CUI AUI ATUI SATUI SAB DEF SUPPRESS CVF"),
        "retired": ("MRCUI", "CUI1 VER REL RELA MAPREASON CUI2 MAPIN"),
        "files": ("MRFILES", "FIL DES FMT CLS RWS BTS"),
        "sources": ("MRSAB", _SAB),
        "notes": ("MRDOC", _DOC),
    },
    MEDGEN: {
        "names": ("MGCONSO", "CUI TS STT ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SUPPRESS"),
        "relations": ("MGREL", "CUI1 AUI1 STYPE1 REL CUI2 AUI2 RELA RUI SAB SL SUPPRESS"),
        "types": ("MGSTY", "CUI TUI STN STY ATUI"),
        "definitions": ("MGDEF", "CUI DEF SAB SUPPRESS"),
        "retired": ("MERGED", "CUI1 CUI2"),
    },
    RXNORM: {
        "names": ("RXNCONSO", _CONSO),
        "relations": ("RXNREL", _REL),
        "types": ("RXNSTY", _STY),
        "retired": ("RXNCUI", "CUI1 VSAB_START VSAB_END CARDINALITY CUI2"),
        "sources": ("RXNSAB", _SAB),
        "notes": ("RXNDOC", _DOC),
    },
}
_KINDS = {
    stem: (family, kind) for family, kinds in _TABLES.items() for kind, (stem, _) in kinds.items()
}
_HEADER_WORDS = {"SOURCE": "SAB", "TOCUI": "CUI2"}
_REQUIRED = {"names": ("CUI", "SAB"), "types": ("CUI", "TUI"), "ranks": ("RANK",)}
_FILE_NAME = re.compile(r"(?P<stem>\w+)\.RRF(\.(?P<part>[a-z]{2}))??(\.gz)?", re.IGNORECASE)


@dataclass(slots=True)
class Release:
    """The RRF files of one family in one folder."""

    family: str
    folder: Path
    files: defaultdict[str, list[Member]] = field(default_factory=lambda: defaultdict(list))
    rows_read: dict[str, int] = field(default_factory=dict)

    def file_name(self, kind: str) -> str:
        return f"{_TABLES[self.family][kind][0]}.RRF"

    def is_beside(self, member: Member) -> bool:
        return _folder(member) == self.folder

    def has(self, kind: str) -> bool:
        return kind in self.files

    def id(self, column: str) -> pl.Expr:
        """MedGen shares its ids with UMLS. RxNorm's are plain numbers."""
        return "RXNORM:" + pl.col(column) if self.family == RXNORM else pl.col(column)

    def links(self) -> Iterator[pl.DataFrame]:
        """Blocks of the relations between concepts."""
        columns = ["CUI1", "REL", "CUI2", "RELA", "SAB", "SUPPRESS"]
        if self.family != RXNORM:
            yield from self.scan("relations", columns)
            return
        # Some of RxNorm's relations name atoms only.
        atoms = pl.concat(self.scan("names", ["AUI", "CUI"])).drop_nulls().unique("AUI")
        owners = pl.col("AUI1", "AUI2").replace_strict(atoms["AUI"], atoms["CUI"], default=None)
        for block in self.scan("relations", [*columns, "AUI1", "AUI2"]):
            yield block.with_columns(owners).with_columns(
                pl.coalesce("CUI1", "AUI1"), pl.coalesce("CUI2", "AUI2")
            )

    def scan(self, kind: str, wanted: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Blocks of the wanted columns. Those that this family lacks are null."""
        if not self.has(kind):
            yield pl.DataFrame(schema=dict.fromkeys(wanted, pl.String))
            return
        parts = _parts(self.files[kind])
        layout = self._layout(kind, parts[0])
        present = [column for column in wanted if column in layout.columns]
        absent = {column: pl.lit(None, pl.String) for column in wanted if column not in present}
        rows = 0
        for block in read_blocks(parts, layout, present):
            rows += block.height
            yield block.with_columns(**absent)
        self.rows_read[self.file_name(kind)] = rows

    def _layout(self, kind: str, start: Member) -> Layout:
        columns = _TABLES[self.family][kind][1].split()
        required = _REQUIRED.get(kind, ())
        try:
            line = start.first_line()
        except InputError:  # The scan meets the same damage, and knows its line.
            line = ""
        words = [re.sub(r"[\W_]", "", word).upper() for word in line.removesuffix("|").split("|")]
        if not line.startswith("#") and words != columns:
            return Layout(columns, required=required)
        named = [_HEADER_WORDS.get(word, word) for word in words]
        if set(columns) <= set(named):
            columns = named
        return Layout(columns, header=True, required=required)


def is_rrf(member: Member) -> bool:
    return bool(_FILE_NAME.fullmatch(member.path.name))


def with_its_release(file: Path) -> list[Path]:
    """A table of names, such as MRCONSO.RRF, stands for the RRF files beside it too."""
    match = _FILE_NAME.fullmatch(file.name)
    if not match or _KINDS.get(match["stem"].upper(), ("", ""))[1] != "names" or not file.is_file():
        return [file]
    return sorted(path for path in file.parent.iterdir() if _FILE_NAME.fullmatch(path.name))


def find_releases(members: Iterable[Member]) -> list[Release]:
    releases: dict[tuple[str, Path], Release] = {}
    for member in members:
        match = _FILE_NAME.fullmatch(member.path.name)
        if match and (known := _KINDS.get(match["stem"].upper())):
            family, kind = known
            folder = _folder(member)
            release = releases.setdefault((family, folder), Release(family, folder))
            release.files[kind].append(member)
    return [
        release
        for (family, folder), release in releases.items()
        if (release.has("names") or release.has("relations"))
        # The full RxNorm release repeats a subset of itself.
        and not (
            folder.parent.name == "prescribe"
            and (family, folder.parent.parent / folder.name) in releases
        )
    ]


def _folder(member: Member) -> Path:
    """One release is spread over several .nlm archives, so they do not count."""
    return Path(*(name for name in member.path.parent.parts if not name.endswith(".nlm")))


def _parts(files: Sequence[Member]) -> list[Member]:
    """The whole file, or else its parts in order. An unpacked copy wins over its .gz."""
    by_suffix: dict[str, Member] = {}
    for file in sorted(files, key=lambda file: len(file.path.name)):
        match = _FILE_NAME.fullmatch(file.path.name)
        assert match
        by_suffix.setdefault((match["part"] or "").lower(), file)
    if "" in by_suffix:
        return [by_suffix[""]]
    suffixes = ["".join(pair) for pair in product(ascii_lowercase, repeat=2)][: len(by_suffix)]
    for suffix in suffixes:
        if suffix not in by_suffix:
            problem = f"part .{suffix} of this split file is missing. Put it beside the others."
            raise InputError(files[0].path, problem)
    return [by_suffix[suffix] for suffix in suffixes]
