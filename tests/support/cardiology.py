"""A small model-written ontology for the analysts' tests.

disease                                 drug            orphan (alone)
├─ heart                                └─ blocker      loop-a <-> loop-b
│  ├─ ischemia ── infarct ── acute         ├─ atenolol     └─ looped
│  ├─ failure <-> weak (a cycle)           └─ metoprolol
│  └─ infarct (an edge that skips)
├─ vessel ── ischemia, hypertension
└─ lung ── copd, cold
"""

from dataclasses import replace

import polars as pl

from ontolift.graph.build import build_graph
from support.graphs import ontology, with_edges

MARKUP = '</script><img src=x onerror=alert(1)> [bold]$x^$ & "q" \\'

NAMES = {
    "D0": "Disease",
    "D1": ["Heart disease", "Cardiac disorder"],
    "D2": "Vascular disease",
    "D3": "Myocardial ischemia",
    "D4": ["Myocardial infarction", "Heart attack", "MI"],
    "D5": "Acute myocardial infarction",
    "D6": "Heart failure",
    "D7": "Weak heart",
    "D8": "Hypertension",
    "L0": "Lung disease",
    "L1": ["Chronic obstructive lung disease", "COLD"],
    "L2": ["Common cold", "cold"],
    "R0": "Drug",
    "R1": "Beta blocker",
    "R2": "Atenolol",
    "R3": "Metoprolol",
    "X0": ["All", "Ménière's disease"],
    "X1": "Loop one",
    "X2": "Loop two",
    "X3": MARKUP,
    "Z4": "Cardiac infarct",
    "C1274012": "Ambiguous concept",
}
EDGES = [
    tuple(edge.split(">"))
    for edge in "D1>D0 D2>D0 L0>D0 D3>D1 D3>D2 D4>D3 D4>D1 D5>D4 D6>D1 D6>D7 D7>D6 D8>D2 "
    "L1>L0 L2>L0 R1>R0 R2>R1 R3>R1 X1>X2 X2>X1 X3>X1".split()
]
CODES = {"D4": ("MSH", "D009203"), "D1": ("MSH", "D006331"), "Z4": ("HP", "HP:0001658")}


_DRUG_RELATIONS = {
    tuple(relation.split()): ["DRUGS"]
    for relation in "R2 may_treat D4, R2 may_treat D8, R3 may_treat D3, R3 may_treat D7, "
    "X0 has_ingredient R2, X0 has_ingredient R3".split(", ")
}


def cardiology(without=(), same_as=(), edges=EDGES):
    """Z4 is merged into D4, and C1274012 is pruned: 20 concepts are left."""
    tables = ontology(
        {id_: names for id_, names in NAMES.items() if id_ not in without},
        [*edges, ("D8", "C1274012")],
        same_as=[("D4", "Z4"), *same_as],
        types={"D4": "T047"},
        definitions={"D4": "Death of heart muscle.", "X3": MARKUP},
    )
    atoms = [
        atom | dict(zip(("source", "code"), CODES.get(atom["concept"], ()), strict=False))
        for atom in tables.names.to_dicts()
    ]
    return build_graph(replace(tables, names=pl.DataFrame(atoms, schema=tables.names.schema)))


def with_drugs():
    """With indications, and X0 as a brand of two drugs."""
    return with_edges(cardiology(), {}, _DRUG_RELATIONS)


def obscured():
    """The same, but only as the hierarchy of the source TEST: the ISA edges are quite others."""
    kept, filed = EDGES[::2], EDGES[1::2]
    others = [("D0", "R0"), ("D8", "D6"), ("L1", "D4"), ("R2", "D1"), ("D7", "D2")]
    built = cardiology(edges=kept + others)
    filed_under = {(child, "filed_under", parent): ["TEST"] for child, parent in filed}
    return with_edges(built, dict.fromkeys(others, ("OTHER",)), _DRUG_RELATIONS | filed_under)
