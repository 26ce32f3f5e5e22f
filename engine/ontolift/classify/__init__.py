"""scikit-learn estimators for texts and enriched documents. Nothing here sees the graph."""

import lazy_loader

from ontolift._support.imports import hiding

with hiding("pandas"):  # scikit-learn only asks for its version, which takes a sixth of its start.
    import sklearn  # noqa: F401

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
