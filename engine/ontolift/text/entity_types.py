"""The semantic types that make a mention a disease, a chemical or a treatment.

A group stands among them for the graphs whose sources have no types.
"""

from ontolift_loaders.semantic_groups import GROUP_OF

DISEASE_TYPES = frozenset(type_ for type_, group in GROUP_OF.items() if group == "DISO") - {"T033"}
"""All disorders but mere findings."""
CHEMICAL_TYPES = frozenset("CHEM T103 T109 T121 T125 T127 T131 T195 T196 T197".split())
"""Drugs and other small molecules."""
TREATMENT_TYPES = frozenset(
    "CHEM PROC T061 T074 T075 T203 T121 T195 T200 T125 T127 T103 T109 T197".split()
)
"""Therapeutic procedures, devices, drugs, and chemicals that a source types no further."""
