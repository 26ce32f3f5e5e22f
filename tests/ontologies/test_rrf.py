import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.ontologies import delimited, read_ontologies
from support.ontology_tables import best_name, content, edges, merges, names
from support.rrf import atom, isa, relation, same_as, write_rrf

ATOMS = [
    atom("C1", "Heart attack", term_type="ET"),
    atom("C1", "Myocardial Infarction", code="D009203", preferred=True),
    atom("C1", "Infarctus du myocarde", source="MSHFRE", language="FRE"),
    atom("C1", "MI - old", source="SNOMEDCT_US", suppress="O"),
    atom("C2", "Heart disease", source="SNOMEDCT_US", source_concept="56265001"),
    atom("C3", "Chédiak-Higashi syndrome"),
]
RELATIONS = [*isa("C1", "C2", source="SNOMEDCT_US"), *isa("C3", "C1")]


def release(folder, **changes):
    return write_rrf(
        folder, **{"atoms": ATOMS, "relations": RELATIONS, "types": {"C1": "T047"}} | changes
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_defaults_keep_live_english_names(tmp_path):
    tables = read_ontologies([release(tmp_path)])
    assert names(tables, "C1") == {"Heart attack", "Myocardial Infarction"}
    assert best_name(tables, "C1") == "Myocardial Infarction"
    assert tables.names.filter(concept="C2").row(0)[2:5] == ("SNOMEDCT_US", "C2", "56265001")
    assert edges(tables) == {("C1", "C2"), ("C3", "C1")}
    assert tables.types.rows() == [("C1", "T047")]
    assert tables.rows_read == {"MRCONSO.RRF": 6, "MRREL.RRF": 4, "MRSTY.RRF": 1}


@pytest.mark.parametrize(
    ("rel", "rela", "expected"),
    [
        ("PAR", "", {("C1", "C2")}),
        ("PAR", "inverse_isa", {("C1", "C2")}),
        ("CHD", "", {("C2", "C1")}),
        ("CHD", "isa", {("C2", "C1")}),
        ("RB", "inverse_isa", {("C1", "C2")}),
        ("RB", "mapped_from", {("C1", "C2")}),
        ("RN", "isa", {("C2", "C1")}),
        ("RN", "mapped_to", {("C2", "C1")}),
        ("PAR", "has_part", set()),
        ("RB", "", {("C1", "C2")}),
        ("RN", "tradename_of", set()),
        ("RO", "mapped_to", set()),
        ("SIB", "", set()),
    ],
)
def test_a_row_says_what_the_second_concept_is_to_the_first(tmp_path, rel, rela, expected):
    folder = release(tmp_path, relations=[relation("C1", rel, "C2", rela)])
    assert edges(read_ontologies([folder])) == expected


def test_names_are_never_unquoted_or_taken_for_null(tmp_path):
    hard = ['"Change of life"', 'test <5 cm (2 ")', "NA", "null", "#1", "a\u2028b", "a\rb"]
    folder = release(tmp_path, atoms=[atom("C1", name) for name in hard])
    assert read_ontologies([folder]).names["name"].to_list() == hard


def test_mrrank_chooses_when_the_preferred_name_is_filtered_out(tmp_path):
    atoms = [
        atom("C1", "Old", preferred=True, suppress="O"),
        atom("C1", "Entry", term_type="ET"),
        atom("C1", "Heading"),
    ]
    folder = release(tmp_path, atoms=atoms, MRRANK=["0010|MSH|MH|N|", "0009|MSH|ET|N|"])
    assert best_name(read_ontologies([folder]), "C1") == "Heading"


def test_the_first_language_names_the_concept(tmp_path):
    tables = read_ontologies([release(tmp_path)], languages=["fre", "eng"], suppressed=True)
    assert best_name(tables, "C1") == "Infarctus du myocarde"
    assert "MI - old" in names(tables)


def test_suppressed_relations_are_left_out(tmp_path):
    folder = release(tmp_path, relations=isa("C1", "C2", suppress="O"))
    assert edges(read_ontologies([folder])) == set()
    assert edges(read_ontologies([folder], suppressed=True)) == {("C1", "C2")}


def test_source_filter_holds_for_relations_and_keeps_roots_recognisable(tmp_path):
    roots = [atom("C3", "MeSH", source="SRC"), atom("C2", "SNOMED CT", source="SRC")]
    tables = read_ontologies([release(tmp_path, atoms=ATOMS + roots)], sources=["msh"])
    assert set(tables.names["concept"]) == {"C1", "C3"}
    assert tables.names.filter(source="SRC")["concept"].to_list() == ["C3"]
    assert edges(tables) == {("C3", "C1")}


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"sources": ["MSH", "MESH"]}, "no source MESH. They have: MSH, MSHFRE, SNOMEDCT_US"),
        ({"languages": ["EN"]}, "no language EN. They have: ENG, FRE"),
        ({"sources": ["MSH", "MSHFRE"]}, "No name of MSHFRE passes"),
    ],
)
def test_a_filter_that_matches_nothing_says_what_is_there(tmp_path, filters, message):
    with pytest.raises(OntoliftError, match=message):
        read_ontologies([release(tmp_path)], **filters)


def test_only_one_to_one_merges_of_retired_ids_resolve(tmp_path):
    history = [
        "C10|1993AA|SY|||C1|Y|",
        "C11|1993AA|DEL|||||",
        "C12|1993AA|RB|||C1|Y|",
        "C13|1993AA|SY|||C1|Y|",
        "C13|1993AA|SY|||C2|Y|",
        "C3|1993AA|SY|||C2|Y|",
    ]
    folder = release(tmp_path, relations=same_as("C1", "C9"), MRCUI=history)
    assert merges(read_ontologies([folder])) == {("C1", "C9"), ("C9", "C1"), ("C10", "C1")}


def test_definitions_come_best_first_and_untranslated(tmp_path):
    rows = [f"C1|A1|AT1||{source}|By {source}|N||" for source in ("MSHFRE", "SNOMEDCT_US", "MSH")]
    tables = read_ontologies([release(tmp_path, MRDEF=rows)])
    assert tables.definitions["definition"].to_list() == ["By MSH", "By SNOMEDCT_US"]


def test_every_packaging_reads_alike(tmp_path):
    plain = release(tmp_path / "plain")
    files = {file.name: file.read_bytes() for file in plain.iterdir()}
    release(tmp_path / "deep" / "2026AA" / "META", compress=True)
    release(release(tmp_path / "both"), compress=True)
    (tmp_path / "subset.zip").write_bytes(zipped({f"2026AA/META/{n}": d for n, d in files.items()}))

    conso = files["MRCONSO.RRF"]
    cut = conso.index("é".encode()) + 1  # In the middle of a row, and of a character.
    first = {
        "MRCONSO.RRF.ab": conso[cut:],
        "MRCONSO.RRF.aa": conso[:cut],
        "MRSTY.RRF": files["MRSTY.RRF"],
    }
    second = {"MRREL.RRF.aa": files["MRREL.RRF"][:70], "MRREL.RRF.ab": files["MRREL.RRF"][70:]}
    inner = {
        f"2026AA-full/2026aa-{number}-meta.nlm": zipped(
            {f"2026AA/META/{name}.gz": gzip.compress(data) for name, data in parts.items()}
        )
        for number, parts in enumerate([first, second], 1)
    }
    (tmp_path / "full.zip").write_bytes(zipped(inner))
    zipfile.ZipFile(tmp_path / "full.zip").extractall(tmp_path / "unpacked")

    expected = content(read_ontologies([plain]))
    for name in ("deep", "both", "subset.zip", "full.zip", "unpacked"):
        assert content(read_ontologies([tmp_path / name])) == expected, name
    assert content(read_ontologies(plain.iterdir())) == expected
    assert content(read_ontologies([plain, plain / ".." / "plain"])) == expected


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(),
    ],
    ids=["crlf", "blank lines", "byte order mark", "no final newline"],
)
def test_files_saved_by_an_editor_read_alike(tmp_path, resave):
    expected = content(read_ontologies([release(tmp_path)]))
    for file in tmp_path.iterdir():
        file.write_bytes(resave(file.read_bytes()))
    assert content(read_ontologies([tmp_path])) == expected


@given(
    block=st.integers(1, 400), line=st.integers(1, 6), fault=st.sampled_from([b"|", b"", b"\xff|"])
)
def test_a_faulty_line_is_named_wherever_the_blocks_end(tmp_path_factory, block, line, fault):
    folder = release(tmp_path_factory.mktemp("rrf"))
    rows = [row.encode() for row in ATOMS]
    rows[line - 1] = rows[line - 1].replace(b"|", fault * (1 + (fault == b"|")), 1)
    (folder / "MRCONSO.RRF").write_bytes(b"\n".join(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", block)
        with pytest.raises(InputError, match=f"MRCONSO.RRF, line {line}:"):
            read_ontologies([folder])


def test_a_long_row_does_not_hide_a_short_one(tmp_path):
    folder = release(tmp_path, atoms=[ATOMS[0], ATOMS[1] + "|", ATOMS[2][:-1]])
    with pytest.raises(InputError, match="line 2: the row has more than 18 fields"):
        read_ontologies([folder])


def test_a_cut_last_row_is_refused(tmp_path):
    file = release(tmp_path) / "MRREL.RRF"
    file.write_bytes(file.read_bytes()[:-12])
    with pytest.raises(InputError, match=r"MRREL.RRF, line 4: .* cut short"):
        read_ontologies([tmp_path])


def test_a_cut_gzip_is_refused(tmp_path):
    file = release(tmp_path, relations=RELATIONS * 2000, compress=True) / "MRREL.RRF.gz"
    file.write_bytes(file.read_bytes()[:-8])
    with pytest.raises(InputError, match=r"MRREL.RRF.gz, line 8,001: the file is cut short"):
        read_ontologies([tmp_path])


def test_a_cut_zip_is_refused(tmp_path):
    (tmp_path / "umls.zip").write_bytes(zipped({"MRCONSO.RRF": "\n".join(ATOMS)})[:-40])
    with pytest.raises(InputError, match=r"umls.zip: the file is cut short"):
        read_ontologies([tmp_path / "umls.zip"])


def test_an_endless_row_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 7: the row is longer than 1 MB"):
        read_ontologies([release(tmp_path, atoms=[*ATOMS, "x" * 18 * 2**20])])


def test_a_file_cut_between_rows_is_reported_from_mrfiles(tmp_path, caplog):
    read_ontologies([release(tmp_path, MRFILES=["MRREL.RRF|Related|CUI1|16|40|999|"])])
    assert "MRREL.RRF has 4 rows, but MRFILES.RRF declares 40" in caplog.text


@pytest.mark.parametrize(("kept", "message"), [("ac", "part .ab"), ("ab", "last of its parts")])
def test_a_missing_part_is_refused(tmp_path, kept, message):
    whole = release(tmp_path) / "MRREL.RRF"
    whole.with_suffix(".RRF.aa").write_bytes(whole.read_bytes()[:20])
    whole.with_suffix(f".RRF.{kept}").write_bytes(whole.read_bytes()[20:80])
    whole.unlink()
    with pytest.raises(InputError, match=message):
        read_ontologies([tmp_path])


@pytest.mark.parametrize("missing", ["MRREL.RRF", "MRCONSO.RRF"])
def test_a_missing_table_is_refused(tmp_path, missing):
    (release(tmp_path) / missing).unlink()
    with pytest.raises(InputError, match=f"{missing}, which holds"):
        read_ontologies([tmp_path])


def test_two_releases_are_read_together_only_when_both_are_named(tmp_path):
    both = [release(tmp_path / "2025AB"), release(tmp_path / "2026AA")]
    with pytest.raises(InputError, match=r"2 releases of UMLS. Name one: .*2025AB, .*2026AA"):
        read_ontologies([tmp_path])
    assert read_ontologies(both).rows_read["MRCONSO.RRF"] == 12


def test_each_release_in_a_folder_is_offered_under_a_path_that_reads_it_alone(tmp_path):
    release(release(tmp_path) / "old", atoms=ATOMS[:2])
    with pytest.raises(InputError, match="2 releases") as refusal:
        read_ontologies([tmp_path])
    offered = str(refusal.value).partition("Name one: ")[2].split(", ")
    assert [read_ontologies(path).rows_read["MRCONSO.RRF"] for path in offered] == [6, 2]


def test_medgen(tmp_path):
    files = {
        "MGCONSO": "#CUI|TS|STT|ISPREF|AUI|SAUI|SCUI|SDUI|SAB|TTY|CODE|STR|SUPPRESS|\n"
        "CN1|S|PF|Y|A1||||GTR|SY|x|Other name|N|\nCN1|P|PF|Y|A2||||GTR|PT|x|Rare disease|N|\n",
        "MGREL": "# cui1|aui1|stype1|rel|cui2|aui2|rela|rui|sab|sl|suppress\n"
        "C2|A3|AUI|CHD|CN1|A1|isa|R1|GTR|GTR|N|\n",
        "MGSTY": "#CUI|TUI|STN|STY|ATUI|\nCN1|T047|B2|Disease|AT1|\n",
        "MGDEF": "#CUI|DEF|source|SUPPRESS|\nCN1|Two\rlines|GeneReviews|N|\n",
        "MERGED": "#CUI|to CUI|\nCN0|CN1|\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.RRF.gz").write_bytes(gzip.compress(text.encode()))
    tables = read_ontologies([tmp_path])
    assert best_name(tables, "CN1") == "Rare disease"
    assert (edges(tables), merges(tables)) == ({("CN1", "C2")}, {("CN0", "CN1")})
    assert tables.definitions.rows() == [("CN1", "Two lines")]
    assert tables.types.rows() == [("CN1", "T047")]


def test_rxnorm(tmp_path):
    files = {
        "RXNCONSO.RRF": "1|ENG||||||11||||MTHSPL|SU|x|ASA|0|N||\n"
        "1|ENG||||||12||1||RXNORM|IN|1|aspirin|0|N||\n"
        "2|ENG||||||21||||ATC|PT|N02B|Analgesics|0|N||\n",
        "RXNREL.RRF": "3||CUI|RN|1||CUI|isa|1||RXNORM||||||\n|11|AUI|PAR||21|AUI||2||ATC||||||\n",
        "RXNSTY.RRF": "1|T121|A1|Pharmacologic Substance|||\n",
    }
    archive = {
        f"{place}/{n}": text for n, text in files.items() for place in ("rrf", "prescribe/rrf")
    }
    (tmp_path / "RxNorm.zip").write_bytes(zipped(archive))
    tables = read_ontologies([tmp_path])
    assert best_name(tables, "RXNORM:1") == "aspirin"
    assert edges(tables) == {("RXNORM:1", "RXNORM:3"), ("RXNORM:1", "RXNORM:2")}
    assert tables.types.rows() == [("RXNORM:1", "T121")]
    assert tables.rows_read["RXNCONSO.RRF"] == 3


def test_open_rrf_agrees_with_splitting_each_line(data):
    folder = data / "ontology" / "open-rrf"
    tables = read_ontologies([folder], sources=["DOID"])

    def doid_rows(table, column):
        with gzip.open(folder / f"{table}.RRF.gz", "rt", encoding="utf-8", newline="\n") as lines:
            rows = (line.split("|") for line in lines if "|DOID|" in line)
            return [row for row in rows if row[column] == "DOID"]

    atoms = [(row[0], row[14]) for row in doid_rows("MRCONSO", 11) if row[16] == "N"]
    assert tables.names.select("concept", "name").rows() == atoms
    assert edges(tables) == {(row[0], row[4]) for row in doid_rows("MRREL", 10) if row[3] == "PAR"}
