"""Running batches of documents on cores or on Dask, and resuming."""
