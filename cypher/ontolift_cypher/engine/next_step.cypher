// For each [from, to] of $pairs, the first neighbour of `from`, by id, that is within the bound of
// `to`. Paths are built a step at a time because allShortestPaths can list exponentially many.
UNWIND $pairs AS pair
MATCH (here:{{generation}} {id: pair[0]})
MATCH (goal:{{generation}} {id: pair[1]})
CALL (here, goal) {
  MATCH (here)-[step:{{types}} {ontolift: true}]-(next)
  WHERE $sources = [] OR any(source IN step.sources WHERE source IN $sources)
  WITH next, next.id AS id ORDER BY id
  MATCH path = shortestPath((next)-[:{{types}}*..{{bound}}]-(goal))
  WHERE all(edge IN relationships(path) WHERE $every_edge OR
    edge.ontolift AND ($sources = [] OR any(source IN edge.sources WHERE source IN $sources)))
  RETURN id ORDER BY id LIMIT 1
}
RETURN pair[0] AS here, pair[1] AS goal, id AS next
