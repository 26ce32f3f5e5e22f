from .enricher import Enricher as Enricher
from .enricher import Scores as Scores
from .frames import EnrichedDocuments as EnrichedDocuments
from .transformer import EnrichTransformer as EnrichTransformer
