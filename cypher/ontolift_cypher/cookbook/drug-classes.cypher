// The classes that a brand, salt or clinical drug is in, through its ingredients, nearest first.
// `through` is what lies directly in the class.
// :param concept => "C0699142"
// :param limit => 100
CALL () {
  MATCH (:Concept:OntoliftConcept {id: $concept})
        -[:TRADENAME_OF|HAS_INGREDIENT|HAS_ACTIVE_INGREDIENT]->{0,2}(drug)
  RETURN DISTINCT drug
}
MATCH path = (drug)-[:ISA]->*(member)
WITH member, min(length(path)) AS steps
MATCH (member)-[isa:ISA]->(class)
UNWIND coalesce(isa.sources, [null]) AS source
WITH * ORDER BY steps, member.name, source
RETURN class.id AS id, class.name AS name, min(steps) + 1 AS steps,
       collect(DISTINCT member.name) AS through, collect(DISTINCT source) AS stated_by
ORDER BY steps, id
LIMIT $limit
