// One source's codes for a concept and every kind of it.
// The source is what stands before the colon in a code: MSH, SNOMEDCT_US, ICD10CM, HP.
// :param concept => "C0018799"
// :param source => "MSH"
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})<-[:ISA]-*(kind)
  RETURN DISTINCT kind
}
UNWIND [code IN kind.codes WHERE toUpper(code) STARTS WITH toUpper($source) + ':'] AS code
RETURN code, kind.id AS id, kind.name AS name
ORDER BY code, id
