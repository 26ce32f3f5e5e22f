// The concepts of a branch that have the most children: candidates for `load --prune`.
// :param concept => "C0018799"
// :param limit => 25
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(kind)
  RETURN DISTINCT kind
}
WITH kind, COUNT { (kind)<-[:ISA]-() } AS children
WHERE children > 0
RETURN kind.id AS id, kind.name AS name, children, kind.descendants AS descendants
ORDER BY children DESC, id
LIMIT $limit
