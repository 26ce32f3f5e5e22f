// The loaded edges that leave $size concepts, in order of id from the id $first onwards.
// Any $sources keep only their own edges.
MATCH (concept:{{generation}})
WHERE concept.id >= $first
WITH concept ORDER BY concept.id LIMIT $size
OPTIONAL MATCH (concept)-[edge:{{types}} {ontolift: true}]->(other)
WHERE $sources = [] OR any(source IN edge.sources WHERE source IN $sources)
WITH concept.id AS id, edge, other
RETURN max(id) AS last,
       collect(CASE WHEN edge IS NOT NULL THEN [id, type(edge), other.id, edge.sources] END) AS rows
