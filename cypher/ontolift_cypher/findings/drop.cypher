// One step of deleting the findings that other runs left in a corpus.
MATCH (finding:OntoliftFinding {corpus: $corpus})
WHERE finding.run <> $run
WITH finding LIMIT $size
DETACH DELETE finding
RETURN count(*) AS changed
