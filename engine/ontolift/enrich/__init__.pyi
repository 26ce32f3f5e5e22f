from .enricher import Enricher as Enricher
from .enricher import Scores as Scores
from .transformer import EnrichTransformer as EnrichTransformer
