from .pool import cores as cores
from .resuming import Lines as Lines
from .resuming import run_into as run_into
from .runner import batches as batches
from .runner import run as run
from .runner import run_on_documents as run_on_documents
