"""scikit-learn estimators for texts and enriched documents. Nothing here sees the graph."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
