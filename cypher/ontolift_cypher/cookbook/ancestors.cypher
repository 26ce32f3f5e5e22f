// The ancestors of a concept, each at its fewest steps.
// Asking only for min(length(path)) lets Neo4j visit each concept once, even in a cycle.
// :param concept => "C0027051"
// :param depth => 100
MATCH path = (start:Concept:OntoliftConcept {id: $concept})-[:ISA]->+(ancestor)
WITH start, ancestor, min(length(path)) AS steps
WHERE ancestor <> start AND steps <= $depth
RETURN ancestor.id AS id, ancestor.name AS name, steps
ORDER BY steps, id
