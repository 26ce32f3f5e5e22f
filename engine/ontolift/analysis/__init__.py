"""Questions about the ontology itself. Each gets the same answer from either store.

The commands' twins take a graph that is open or its location, terms as people type them, and
`hierarchy=`. The functions under them take an open graph and ids.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
