// Takes documents out of their corpus. One that has relationships of users' own stays for their
// sake, with its key, so that it is the same node if a later run has that document again.
UNWIND $keys AS key
MATCH (document:OntoliftDocument {key: key})
CALL (document) {
  MATCH (document)-[mention:MENTIONS {by: 'ontolift'}]->()
  DELETE mention
}
CALL (document) {
  MATCH (document)-[:STATES]->(finding:OntoliftFinding)
  DETACH DELETE finding
}
REMOVE document:Document, document.corpus
WITH document, EXISTS { (document)--() } AS needed
FOREACH (_ IN CASE WHEN needed THEN [] ELSE [1] END | DELETE document)
RETURN sum(toInteger(needed)) AS kept
