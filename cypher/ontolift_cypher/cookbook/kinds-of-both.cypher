// Concepts that are a kind of both, such as the heart diseases that are cancers.
// :param concept => "C0018799"
// :param other => "C0006826"
// :param limit => 100
UNWIND [0, 1] AS side
MATCH (start:Concept:OntoliftConcept {id: [$concept, $other][side]})
MATCH (start)<-[:ISA]-*(kind)
WITH DISTINCT side, kind
WITH kind, count(*) AS sides
WHERE sides = 2
RETURN kind.id AS id, kind.name AS name, kind.descendants AS descendants
ORDER BY descendants DESC, id
LIMIT $limit
