// The keys of a corpus's documents, by their ids. Ids can repeat.
MATCH (document:OntoliftDocument {corpus: $corpus})
RETURN document.id AS id, collect(document.key) AS keys
