// One shortest path between two concepts, along at most 20 ISA edges in either direction.
// :param concept => "C0027051"
// :param other => "C0020538"
MATCH (a:Concept:OntoliftConcept {id: $concept}), (b:Concept:OntoliftConcept {id: $other})
MATCH path = SHORTEST 1 (a)-[:ISA]-{0,20}(b)
RETURN length(path) AS distance, [concept IN nodes(path) | concept.id] AS ids, path
