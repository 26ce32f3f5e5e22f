"""Damage small files at random, and check that each parser gives records or a clear error.

    python benchmarks/fuzz.py [--runs N] [--seed N] [--keep FOLDER] [SAMPLE...]

Any other exception is a fault, and so is a run of over ten CPU seconds. The first file to cause
each fault is kept, and the exit code is 1. The same seed gives the same files.
"""

import argparse
import gzip
import io
import logging
import random
import signal
import sys
import traceback
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars
import xlsxwriter

from ontolift_loaders.documents import read_annotated, read_documents
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.lists import read_cases, read_lines, read_terms
from ontolift_loaders.ontologies import read_ontologies
from ontolift_loaders.sentences import read_sentences

DOCUMENTS = Path(__file__).parents[1] / "tests/documents/samples"
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"',;|<>&[]{}\\:-!#=\xff\xe9\x81"),
    *(text.encode() for text in ("\ufeff", "²", "٣", "\u2028", "İ", "&#x110000;", "1e999", "null")),
    *(b"9" * 5000, b"[" * 2000, b"<a>" * 400, b" " * 20_000, b"&amp;" * 4000, b"a," * 5000),
]
OBO = """format-version: 1.2
ontology: x

[Term]
id: X:1
name: pain
def: "It hurts." [X:a]

[Term]
id: X:2
name: gout
alt_id: X:9
synonym: "podagra" EXACT [] {source="a"}
xref: UMLS:C0018099
is_a: X:1 ! pain
relationship: part_of X:1
"""
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/x/1> a skos:Concept ; skos:prefLabel "pain"@en .
<http://example.org/x/2> a skos:Concept ; skos:prefLabel "gout"@en ; skos:altLabel "podagra" ;
  skos:broader <http://example.org/x/1> .
"""
OBO_JSON = """{"graphs": [{"id": "x", "nodes": [
{"id": "http://purl.obolibrary.org/obo/X_1", "lbl": "pain", "type": "CLASS"},
{"id": "http://purl.obolibrary.org/obo/X_2", "lbl": "gout", "type": "CLASS",
 "meta": {"synonyms": [{"pred": "hasExactSynonym", "val": "podagra"}]}}],
"edges": [{"sub": "http://purl.obolibrary.org/obo/X_2", "pred": "is_a",
 "obj": "http://purl.obolibrary.org/obo/X_1"}]}]}
"""
MESH = """<?xml version="1.0"?>
<DescriptorRecordSet LanguageCode="eng"><DescriptorRecord><DescriptorUI>D1</DescriptorUI>
<DescriptorName><String>Gout</String></DescriptorName>
<TreeNumberList><TreeNumber>C05.550</TreeNumber></TreeNumberList>
<ConceptList><Concept PreferredConceptYN="Y"><TermList><Term><String>Podagra</String></Term>
</TermList></Concept></ConceptList></DescriptorRecord></DescriptorRecordSet>
"""
RRF = {
    "MRCONSO.RRF": "C1|ENG|P|L1|PF|S1|Y|A1||M1|D1|MSH|MH|D1|Pain|0|N||\n"
    "C2|ENG|P|L2|PF|S2|Y|A2||M2|D2|MSH|MH|D2|Gout|0|N||\n",
    "MRREL.RRF": "C2|A2|AUI|PAR|C1|A1|AUI||R1||MSH|MSH|||N||\n",
    "MRSTY.RRF": "C2|T047|B2.2.1.2.1|Disease or Syndrome|AT1||\n",
}
_RF2_START = "id,effectiveTime,active,moduleId,"
RF2 = {
    f"sct2_{kind}_Snapshot_INT_20260101.txt": (_RF2_START + rows).replace(",", "\t")
    for kind, rows in {
        "Concept": "definitionStatusId\n1,20260101,1,9,9\n2,20260101,1,9,9\n",
        "Description": "conceptId,languageCode,typeId,term,caseSignificanceId\n"
        "3,20260101,1,9,1,en,900000000000003001,Pain (finding),9\n"
        "4,20260101,1,9,2,en,900000000000013009,Gout,9\n",
        "Relationship": "sourceId,destinationId,relationshipGroup,typeId,characteristicTypeId,"
        "modifierId\n5,20260101,1,9,2,1,0,116680003,900000000000011006,9\n",
    }.items()
}
SSSOM = "subject_id\tpredicate_id\tobject_id\nX:1\tskos:exactMatch\tX:2\n"
PUBTATOR = "7|t|Gout.\n7|a|No asthma.\n7\t0\t4\tGout\tDisease\tD1\n7\tCID\tD1\tD2\n"
BIOC = """<collection><document><id>70001</id><passage><infon key="type">title</infon>
<text>Gout</text></passage></document></collection>"""
SCREENED = """My review
id,title,Summary,Full text,notes
1.0,Gout,It <b>hurts</b> a lot.,Yes,"RAYYAN-INCLUSION: {""A""=>""Included""}"
2,'=Zinc,It did not help.,No,ASReview_irrelevant
Total,,,2,
"""
ENRICHED = '{"id": 1, "text": "A\\n\\nB", "sections": {"title": [0, 1], "abstract": [3, 4]}}\n'


def samples():
    """For each name, a reader and its files. One of the files is damaged in each run."""
    with xlsxwriter.Workbook(workbook := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["title", "Gout", 5])
    polars.read_ndjson(DOCUMENTS / "records.jsonl").write_parquet(parquet := io.BytesIO())
    single = {
        read_documents: {path.name: path.read_bytes() for path in sorted(DOCUMENTS.iterdir())}
        | {"screened.csv": SCREENED, "enriched.jsonl": ENRICHED, "bioc.xml": BIOC}
        | {"book.xlsx": workbook.getvalue(), "records.parquet": parquet.getvalue()}
        | {"screened.csv.gz": gzip.compress(SCREENED.encode(), mtime=0)},
        read_annotated: {"gold.pubtator": PUBTATOR},
        read_terms: {"extra.csv": 'term,concept\n"gout, acute",C1\n', "bare.tsv": "gout\tC1\n"},
        read_lines: {"blocked.txt": '# Ours\ngout\n"a, b"\n'},
        read_cases: {"cases.jsonl": '{"text": "MS", "start": 0, "end": 2, "candidates": ["C1"]}\n'},
        read_sentences: {
            "sentences.csv": "sentence,label\nZinc cures colds.,cure\n",
            "biotext.txt": "<TREAT> Zinc </TREAT> & # 946 ; cures <DIS> colds </DIS>||NONE\n",
        },
        read_ontologies: {"x.obo": OBO, "x.ttl": TURTLE, "x.json": OBO_JSON, "mesh.xml": MESH}
        | {"terms.csv": "id,term,parent,synonyms\n1,pain,,\n2,gout,pain,podagra; tophi\n"},
    }
    found = {
        name: (lambda folder, reader=reader, name=name: reader(folder / name), {name: content})
        for reader, files in single.items()
        for name, content in files.items()
    }
    releases = {"rrf": RRF, "rf2": RF2, "sssom": {"x.obo": OBO, "x.sssom.tsv": SSSOM}}
    return found | {name: (read_ontologies, files) for name, files in releases.items()}


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(content) + 1)
        end = at + rng.choice([0, 1, 4, 40])
        lines = content.splitlines(keepends=True)
        content = rng.choice(
            [
                content[:at],
                content[:at] + content[end:],
                content[:end] + content[at:],
                content[:at] + rng.randbytes(1) + content[at + 1 :],
                content[:at] + rng.choice(PIECES) + content[at:],
                content[:at] + rng.choice(PIECES) + content[end:],
                content.replace(content[at : at + 1] or b" ", rng.choice(PIECES)[:3]),
                b"".join(rng.choices(lines, k=len(lines))),
            ]
        )
    return content


def outcome(read, folder):
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    try:
        result = read(folder)
        if hasattr(result, "__next__"):
            list(result)
    except OntoliftError:
        return "refused"
    except (Exception, polars.exceptions.PanicException) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "ontolift_loaders" in frame.filename][-1]
        return f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "read"


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def too_slow(*_):
    raise TimeoutError


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="SAMPLE")
    parser.add_argument("--runs", type=int, default=1000, help="for each sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("fuzz-faults"))
    options = parser.parse_args()
    logging.disable()
    signal.signal(signal.SIGVTALRM, too_slow)
    faults = 0
    for name, (read, given) in samples().items():
        if options.names and name not in options.names:
            continue
        files = {file: c.encode() if isinstance(c, str) else c for file, c in given.items()}
        rng, tally = random.Random(f"{options.seed} {name}"), Counter()
        with TemporaryDirectory() as folder:
            save = partial(write, Path(folder))
            if (whole := outcome(read, save(files))) != "read":
                sys.exit(f"{name} itself is not read: {whole}")
            for run in range(options.runs):
                victim = rng.choice(list(files))
                variant = files | {victim: damaged(files[victim], rng)}
                tally[result := outcome(read, save(variant))] += 1
                if result not in ("read", "refused") and tally[result] == 1:
                    print(f"  {result}: {write(options.keep / f'{name}-{run}', variant)}")
                    faults += 1
        print(f"{name:20}", ", ".join(f"{count:,} {kind}" for kind, count in sorted(tally.items())))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
