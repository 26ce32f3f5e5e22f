// Every kind of a concept, each at its fewest steps.
// :param concept => "C0018799"
// :param depth => 100
// :param limit => 100
MATCH path = (start:Concept:OntoliftConcept {id: $concept})<-[:ISA]-+(kind)
WITH start, kind, min(length(path)) AS steps
WHERE kind <> start AND steps <= $depth
RETURN kind.id AS id, kind.name AS name, steps
ORDER BY steps, id
LIMIT $limit
