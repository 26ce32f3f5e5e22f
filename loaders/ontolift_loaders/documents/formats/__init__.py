"""A reader for each format of documents."""
