// How much of a branch each source has, and how much no other source has.
// :param concept => "C0018799"
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(kind)
  RETURN DISTINCT kind
}
UNWIND kind.sources AS source
RETURN source, count(*) AS concepts, sum(toInteger(size(kind.sources) = 1)) AS only_here
ORDER BY concepts DESC, source
