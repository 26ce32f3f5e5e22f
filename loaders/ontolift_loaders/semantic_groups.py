"""The semantic groups of the US National Library of Medicine, and the types in each."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

GROUP_NAMES = {
    "ACTI": "Activities & Behaviors",
    "ANAT": "Anatomy",
    "CHEM": "Chemicals & Drugs",
    "CONC": "Concepts & Ideas",
    "DEVI": "Devices",
    "DISO": "Disorders",
    "GENE": "Genes & Molecular Sequences",
    "GEOG": "Geographic Areas",
    "LIVB": "Living Beings",
    "OBJC": "Objects",
    "OCCU": "Occupations",
    "ORGA": "Organizations",
    "PHEN": "Phenomena",
    "PHYS": "Physiology",
    "PROC": "Procedures",
}

_TYPES: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("semantic_types.toml").read_text(encoding="utf-8")
)

GROUP_OF = {member: group for group, types in _TYPES.items() for member in (group, *types)}
"""The group of each type. A group stands for itself, for sources that have no types."""

TYPE_NAMES = GROUP_NAMES | {tui: name for types in _TYPES.values() for tui, name in types.items()}


def type_name(type_: str) -> str:
    """Disease or Syndrome for T047, and Disorders for DISO. An unknown type names itself."""
    return TYPE_NAMES.get(type_, type_)


def main_group(types: Iterable[str]) -> str:
    """The one group to show for these types: disorders first, then chemicals; "" for none."""
    groups = {GROUP_OF[type_] for type_ in types if type_ in GROUP_OF}
    return next((group for group in ("DISO", "CHEM") if group in groups), min(groups, default=""))
