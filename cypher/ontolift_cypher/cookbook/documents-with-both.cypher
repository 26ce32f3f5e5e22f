// The documents that mention any kind of one concept together with any kind of another.
// For example, any heart disease together with any beta blocker (C0001645 in UMLS).
// Each side is a list, for an ontology that does not put its drugs under their classes.
// :param corpus => "papers"
// :param concept => ["C0018799"]
// :param other => ["C0001645"]
// :param include_negated => false
// :param limit => 100
UNWIND [0, 1] AS side
CALL (side) {
  UNWIND [$concept, $other][side] AS id
  MATCH (:Concept:OntoliftConcept {id: id})<-[:ISA]-*(kind)
  RETURN DISTINCT kind
}
MATCH (kind)<-[mention:MENTIONS {by: 'ontolift'}]-(document)
WHERE document.corpus = $corpus AND ($include_negated OR NOT mention.negated)
WITH document, side, kind ORDER BY kind.name
WITH document,
     collect(DISTINCT CASE side WHEN 0 THEN kind.name END) AS kinds,
     collect(DISTINCT CASE side WHEN 1 THEN kind.name END) AS other_kinds
WHERE kinds <> [] AND other_kinds <> []
WITH * ORDER BY document.position LIMIT $limit
RETURN document.id AS id, coalesce(document.title, left(document.text, 100)) AS title,
       kinds, other_kinds
