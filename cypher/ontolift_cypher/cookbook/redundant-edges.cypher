// The ISA edges of a branch that skip a parent, and so shorten depths and distances.
// :param concept => "C0018799"
// :param limit => 100
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(child)
  RETURN DISTINCT child
}
MATCH (child)-[:ISA]->(between)-[:ISA]->(parent)<-[isa:ISA]-(child)
RETURN child.id AS child_id, child.name AS child, parent.name AS parent,
       min(between.name) AS skips, isa.sources AS stated_by
ORDER BY child_id, parent
LIMIT $limit
