// One step of deleting the old concepts that hold nothing of users' any more.
MATCH (old:OntoliftRetired)
WHERE NOT EXISTS { (old)--() }
  AND all(key IN keys(old) WHERE key IN $our_properties)
  AND all(label IN labels(old) WHERE label =~ $our_labels)
WITH old LIMIT $size
DELETE old
RETURN count(*) AS changed
