// Creates or updates documents, and replaces the columns and mentions that an earlier run wrote.
// The mark is `by`, because a load moves only relationships without `ontolift` to the new graph.
UNWIND $rows AS row
MERGE (document:OntoliftDocument {key: row.key})
FOREACH (column IN coalesce(document.columns, []) | REMOVE document[column])
SET document:Document, document += row.properties, document.corpus = $corpus, document.run = $run
WITH document, row.mentions AS mentions
CALL (document) {
  MATCH (document)-[stale:MENTIONS {by: 'ontolift'}]->()
  DELETE stale
}
// No finding outlives its sentence.
CALL (document) {
  MATCH (document)-[:STATES]->(finding:OntoliftFinding)
  WHERE NOT document.text CONTAINS finding.sentence
  DETACH DELETE finding
}
CALL (document, mentions) {
  UNWIND mentions AS mention
  MATCH (concept:{{generation}} {id: mention[0]})
  CREATE (document)-[made:MENTIONS {by: 'ontolift'}]->(concept)
  SET made += mention[1]
}
