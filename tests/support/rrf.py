"""Writes small RRF releases.

write_rrf(
    folder,
    atoms=[atom("C1", "Heart attack"), atom("C2", "Heart disease")],
    relations=isa("C1", "C2"),
    types={"C1": "T047"},
)
"""

import gzip


def atom(
    cui,
    name,
    *,
    source="MSH",
    term_type="MH",
    code=None,
    source_concept="",
    language="ENG",
    suppress="N",
    preferred=False,
):
    status = "P" if preferred else "S"
    return (
        f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||{source_concept}||{source}|{term_type}|"
        f"{code or cui}|{name}|0|{suppress}||"
    )


def relation(first, rel, second, rela="", *, source="MSH", suppress="N"):
    """One MRREL row: `rel` and `rela` say what `second` is to `first`."""
    return f"{first}||CUI|{rel}|{second}||CUI|{rela}|R1||{source}|{source}|||{suppress}||"


def both_ways(narrower, upward, broader, downward, **options):
    """Both rows of one link, whose REL and RELA are written as in "RB/has_form"."""
    up, down = upward.split("/"), downward.split("/")
    return [
        relation(narrower, up[0], broader, *up[1:], **options),
        relation(broader, down[0], narrower, *down[1:], **options),
    ]


def isa(child, parent, **options):
    """Both rows of one link."""
    return [relation(child, "PAR", parent, **options), relation(parent, "CHD", child, **options)]


def same_as(left, right, **options):
    return [relation(a, "SY", b, "same_as", **options) for a, b in ((left, right), (right, left))]


def write_rrf(folder, *, atoms, relations=(), types=None, compress=False, **other_files):
    """`types` maps a CUI to its type. Other files are given as rows: MRRANK=["0001|MSH|MH|N|"]."""
    folder.mkdir(parents=True, exist_ok=True)
    type_rows = [f"{cui}|{tui}|A1|Type|AT1||" for cui, tui in (types or {}).items()]
    files = {"MRCONSO": atoms, "MRREL": relations, "MRSTY": type_rows, **other_files}
    for name, rows in files.items():
        content = "".join(f"{row}\n" for row in rows).encode()
        if compress:
            (folder / f"{name}.RRF.gz").write_bytes(gzip.compress(content))
        else:
            (folder / f"{name}.RRF").write_bytes(content)
    return folder
