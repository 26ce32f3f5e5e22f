// For each year, the documents of a corpus, and those that mention any kind of a concept.
// :param corpus => "papers"
// :param concept => "C0018799"
// :param include_negated => false
CALL () {
  MATCH (document:OntoliftDocument {corpus: $corpus})
  RETURN document.year AS year, count(*) AS documents, 0 AS mentioning
  UNION ALL
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(kind)
  WITH DISTINCT kind
  MATCH (kind)<-[mention:MENTIONS {by: 'ontolift'}]-(document)
  WHERE document.corpus = $corpus AND ($include_negated OR NOT mention.negated)
  RETURN document.year AS year, 0 AS documents, count(DISTINCT document) AS mentioning
}
RETURN year, sum(documents) AS documents, sum(mentioning) AS mentioning
ORDER BY year
