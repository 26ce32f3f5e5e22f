"""Running a job here, on this machine's cores or on Dask, and resuming it."""

from ontolift.execution.pool import cores
from ontolift.execution.resuming import Lines, run_into
from ontolift.execution.runner import Progress, batches, run, run_on_documents

__all__ = ["Lines", "Progress", "batches", "cores", "run", "run_into", "run_on_documents"]
