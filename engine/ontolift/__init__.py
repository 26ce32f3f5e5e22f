"""Ontology expansion for biomedical text.

with ontolift.open_graph() as graph:
    document = ontolift.Enricher(graph).enrich_text("Aspirin after a heart attack")
"""

import lazy_loader

# __init__.pyi lists the names. Each is imported on first use, so that `--help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
