// One step of removing an old generation. Repeat it until nothing changes.
// A concept that has relationships of users' own is set aside with them, and not deleted.
MATCH (old:{{generation}})
WITH old LIMIT $size
CALL (old) {
  MATCH (old)-[ours {ontolift: true}]-()
  DELETE ours
}
CALL (old) {
  WITH old WHERE EXISTS { (old)--() }
  REMOVE old:{{generation}}:Concept:OntoliftConcept
  SET old:OntoliftRetired
}
CALL (old) {
  WITH old WHERE NOT EXISTS { (old)--() }
  DELETE old
}
RETURN count(*) AS changed
