// What two concepts both are, the most specific first.
// :param concept => "C0027051"
// :param other => "C0020538"
// :param limit => 100
UNWIND [0, 1] AS side
MATCH (start:Concept:OntoliftConcept {id: [$concept, $other][side]})
MATCH path = (start)-[:ISA]->*(ancestor)
WITH side, ancestor, min(length(path)) AS steps
WITH ancestor, count(*) AS sides, sum(steps) AS distance
WHERE sides = 2
RETURN ancestor.id AS id, ancestor.name AS name, distance, ancestor.descendants AS descendants
ORDER BY descendants, id
LIMIT $limit
