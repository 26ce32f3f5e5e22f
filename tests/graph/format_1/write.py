"""How this folder was made. Run it with the source of commit 9eabb9d, and an empty Neo4j:

    python write.py bolt://127.0.0.1:7687

The ontology and the papers are model-written.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from ontolift.graph.neo4j.connection import Connection

HERE = Path(__file__).parent

# CUI, type, and then source:code=name.
CONCEPTS = """\
C01 T047 MSH:D01=Heart Diseases; SNOMEDCT_US:101=Heart disease
C02 T047 MSH:D02=Myocardial Ischemia
C03 T047 MSH:D03=Myocardial Infarction; MSH:D03=Heart attack; SNOMEDCT_US:103=Cardiac infarct
C04 T047 SNOMEDCT_US:104=Acute myocardial infarction
C05 T047 SNOMEDCT_US:105=Heart failure
C06 T047 SNOMEDCT_US:106=Weak heart
C07 T047 SNOMEDCT_US:107=Coronary attack
C08 T121 MSH:D08=Beta blocker
C09 T121 MSH:D09=Atenolol
C10 T047 MSH:D10=Ménière's disease"""
PARENTS = """\
C02 C01 MSH, C03 C02 MSH, C03 C01 SNOMEDCT_US, C04 C03 SNOMEDCT_US, C05 C01 SNOMEDCT_US,
C05 C06 SNOMEDCT_US, C06 C05 SNOMEDCT_US, C09 C08 MSH"""
PAPERS = """\
id,title,year,included
p1,Atenolol after a heart attack,2001,1
p2,There was no heart failure.,2002,0
"""
ON_BOTH = [
    "concept C03 --up all",
    "concept C07",
    "concept MSH:D01 --down all",
    "concept C10",
    "path C04 C06",
    "path C04 C05 --via-ancestor",
    "similarity C04 C06",
    "stats",
]
ON_NEO4J = [
    "corpus list",
    "query ancestors -p concept=C04",
    "query by-code -p code=MSH:D03",
    "query search -p text=heart",
    "query cycles -p concept=C01",
    "query documents-about -p corpus=papers -p concept=C01 -p include_negated=true",
    "query documents-with-both -p corpus=papers -p concept=C01 -p other=C08",
    "query top-concepts -p corpus=papers",
]


def write_release(folder):
    rows = {"MRCONSO": [], "MRSTY": [], "MRREL": []}
    for line in CONCEPTS.splitlines():
        cui, type_, atoms = line.split(" ", 2)
        rows["MRSTY"].append(f"{cui}|{type_}|A1|Type|AT1||")
        for number, atom in enumerate(atoms.split("; ")):
            source, code, name = atom.replace("=", ":").split(":")
            status = "S" if number else "P"
            rows["MRCONSO"].append(
                f"{cui}|ENG|{status}|L1|PF|S1|Y|A1||||{source}|PT|{code}|{name}|0|N||"
            )
    links = [(*link.split(), "PAR", "") for link in PARENTS.split(",")]
    for first, second, source, rel, rela in [*links, ("C03", "C07", "MSH", "SY", "same_as")]:
        rows["MRREL"].append(f"{first}||CUI|{rel}|{second}||CUI|{rela}|R1||{source}|{source}|||N||")
    for name, lines in rows.items():
        (folder / f"{name}.RRF").write_text("\n".join(lines) + "\n", encoding="utf-8")


def ontolift(graph, *arguments):
    command = [sys.executable, "-m", "ontolift", *map(str, arguments), "--graph", str(graph)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def dump(address):
    queries = {
        "constraints": "SHOW CONSTRAINTS YIELD createStatement",
        "indexes": "SHOW INDEXES YIELD * WHERE type <> 'LOOKUP' AND owningConstraint IS NULL "
        "RETURN createStatement",
        "nodes": "MATCH (n) RETURN [id(n), labels(n), properties(n)]",
        "relationships": "MATCH (a)-[r]->(b) RETURN [id(a), type(r), id(b), properties(r)]",
    }
    with closing(Connection(address)) as connection:
        return {name: [row for [row] in connection.read(text)] for name, text in queries.items()}


def save(name, value):
    (HERE / name).write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def main(address):
    (HERE / "papers.csv").write_text(PAPERS)
    with tempfile.TemporaryDirectory() as folder:
        write_release(Path(folder))
        for graph in (HERE / "embedded", address):
            ontolift(graph, "load", folder, "--jobs", 1)
    (HERE / "embedded" / "load.lock").unlink(missing_ok=True)
    enriched = HERE / "papers.jsonl"
    ontolift(address, "enrich", HERE / "papers.csv", "--corpus", "papers", "-o", enriched)

    def answers(graph, commands):
        return {line: json.loads(ontolift(graph, *line.split(), "--json")) for line in commands}

    on_both = answers(HERE / "embedded", ON_BOTH)
    assert on_both == answers(address, ON_BOTH)
    save("answers.json", {"both": on_both, "neo4j": answers(address, ON_NEO4J)})
    save("neo4j.json", dump(address))


if __name__ == "__main__":
    main(sys.argv[1])
