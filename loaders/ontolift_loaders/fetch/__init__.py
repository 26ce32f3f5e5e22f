"""Downloading ontologies from their publishers."""

from ontolift_loaders.fetch.client import Client, FetchError, OnBytes
from ontolift_loaders.fetch.publishers import OBO_FILES, fetch_mesh, fetch_obo, fetch_umls

__all__ = ["OBO_FILES", "Client", "FetchError", "OnBytes", "fetch_mesh", "fetch_obo", "fetch_umls"]
