// Marks the concepts of an old generation that have relationships, properties or labels of users'.
MATCH (old:{{generation}})
WHERE EXISTS { (old)-[theirs]-() WHERE theirs.ontolift IS NULL }
   OR any(key IN keys(old) WHERE NOT key IN $our_properties)
   OR any(label IN labels(old) WHERE NOT label =~ $our_labels)
CALL (old) { SET old:OntoliftRetired } IN TRANSACTIONS
