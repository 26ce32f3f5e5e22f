// The drugs that may treat any kind of a disease, those for the most kinds first.
// :param concept => "C0018799"
// :param limit => 100
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(kind)
  RETURN DISTINCT kind
}
MATCH (kind)<-[use:MAY_TREAT]-(drug)
UNWIND coalesce(use.sources, [null]) AS source
WITH drug, kind, source ORDER BY kind.name, source
WITH drug, collect(DISTINCT kind.name) AS treats, collect(DISTINCT source) AS stated_by
RETURN drug.id AS id, drug.name AS name, treats, stated_by
ORDER BY size(treats) DESC, id
LIMIT $limit
