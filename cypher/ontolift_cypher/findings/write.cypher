// Adds findings to the documents that hold their sentences.
// The mark is `by`, because a load moves only relationships without `ontolift` to the new graph.
UNWIND $rows AS row
CALL (row) {
  UNWIND row.keys AS key
  MATCH (document:OntoliftDocument {key: key})
  WHERE document.text CONTAINS row.properties.sentence
  RETURN document LIMIT 1
}
CREATE (document)-[:STATES {by: 'ontolift'}]->(finding:Finding:OntoliftFinding)
SET finding = row.properties, finding.corpus = $corpus, finding.run = $run
WITH finding
CALL (finding) {
  MATCH (concept:{{generation}} {id: finding.treatment_id})
  CREATE (finding)-[:TREATMENT {by: 'ontolift'}]->(concept)
}
CALL (finding) {
  MATCH (concept:{{generation}} {id: finding.disease_id})
  CREATE (finding)-[:DISEASE {by: 'ontolift'}]->(concept)
}
RETURN count(*) AS written
