// One step of removing an old generation. Repeat it until nothing changes.
// A concept that was set aside, or has relationships of users' own, is not deleted.
MATCH (old:{{generation}})
WITH old LIMIT $size
CALL (old) {
  MATCH (old)-[ours {ontolift: true}]-()
  DELETE ours
}
CALL (old) {
  WITH old WHERE old:OntoliftRetired OR EXISTS { (old)--() }
  REMOVE old:{{generation}}:Concept:OntoliftConcept
  SET old:OntoliftRetired
}
CALL (old) {
  WITH old WHERE NOT old:OntoliftRetired
  DELETE old
}
RETURN count(*) AS changed
