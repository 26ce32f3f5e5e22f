// Edges of one type between the elements that create_concepts returned, which needs no index.
// The mark `ontolift` tells them from edges that users add.
UNWIND range(0, size($subject) - 1) AS i
MATCH (subject:{{generation}}) WHERE elementId(subject) = $subject[i]
MATCH (object:{{generation}}) WHERE elementId(object) = $object[i]
CREATE (subject)-[:{{type}} {sources: $sources[i], ontolift: true}]->(object)
