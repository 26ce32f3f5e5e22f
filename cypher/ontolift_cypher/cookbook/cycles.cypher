// The ISA edges of a branch that lie on a cycle, with the sources that state them.
// Concepts on one cycle have the same number of descendants, and no other parent and child do.
// :param concept => "C0012634"
// :param limit => 100
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(child)
  RETURN DISTINCT child
}
MATCH (child)-[isa:ISA]->(parent)
WHERE parent.descendants = child.descendants
RETURN child.id AS child_id, child.name AS child, parent.id AS parent_id, parent.name AS parent,
       isa.sources AS stated_by
ORDER BY child_id, parent_id
LIMIT $limit
