// Moves users' labels and properties from old concepts to their successors, in the order of
// $moves, each of which is [element, new id]. A value that would replace another stays behind.
UNWIND $moves AS move
CALL (move) {
  MATCH (old:OntoliftRetired) WHERE elementId(old) = move[0]
  MATCH (new:{{generation}} {id: move[1]})
  WITH old, new, properties(old) AS values,
       [label IN labels(old) WHERE NOT label =~ $our_labels] AS labels,
       [key IN keys(old) WHERE NOT key IN $our_properties] AS keys
  WITH *, [key IN keys WHERE coalesce(new[key] = old[key], true)] AS movable
  // Each leaves the old concept first, in case a constraint says that it is unique.
  FOREACH (label IN labels | REMOVE old:$(label))
  FOREACH (key IN movable | REMOVE old[key] SET new[key] = values[key])
  FOREACH (label IN labels | SET new:$(label))
  RETURN CASE WHEN movable <> keys THEN old.id END AS clash
}
RETURN collect(clash) AS clashes
