// The documents that mention any kind of these concepts, most mentions first.
// Negated mentions, as in "no heart failure", count only with include_negated.
// :param corpus => "papers"
// :param concept => ["C0018799"]
// :param include_negated => false
// :param limit => 100
CALL () {
  UNWIND $concept AS id
  MATCH (:Concept:OntoliftConcept {id: id})<-[:ISA]-*(kind)
  RETURN DISTINCT kind
}
MATCH (kind)<-[mention:MENTIONS {by: 'ontolift'}]-(document)
WHERE document.corpus = $corpus AND ($include_negated OR NOT mention.negated)
WITH document, kind,
     mention.count - CASE WHEN $include_negated THEN 0 ELSE mention.negations END AS times
ORDER BY kind.name
WITH document, collect(DISTINCT kind.name) AS kinds, sum(times) AS mentions
ORDER BY mentions DESC, document.position
LIMIT $limit
RETURN document.id AS id, coalesce(document.title, left(document.text, 100)) AS title,
       kinds, mentions
