// The old concepts that still hold something of users'.
MATCH (old:OntoliftRetired)
RETURN elementId(old) AS element, old.id AS id ORDER BY id
