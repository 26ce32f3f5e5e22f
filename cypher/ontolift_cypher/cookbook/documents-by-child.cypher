// How many documents fall under each child of a concept, by any kind of that child.
// :param corpus => "papers"
// :param concept => "C0018799"
// :param include_negated => false
// :param limit => 25
MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-(child)
MATCH (child)<-[:ISA]-*(kind)
WITH DISTINCT child, kind
MATCH (kind)<-[mention:MENTIONS {by: 'ontolift'}]-(document)
WHERE document.corpus = $corpus AND ($include_negated OR NOT mention.negated)
RETURN child.id AS id, child.name AS name, count(DISTINCT document) AS documents
ORDER BY documents DESC, id
LIMIT $limit
