// The concepts that have this source code or merged id, with all their other codes.
// The code is whole and has its source, in the letter case that the graph has.
// A main heading comes before the narrower concepts that share its code, and those before
// concepts that only refer to it.
// :param code => "MSH:D009203"
WITH '"' + replace(replace($code, '\\', '\\\\'), '"', '\\"') + '"' AS phrase
CALL db.index.fulltext.queryNodes('ontolift_codes', phrase) YIELD node AS concept
WITH concept, CASE WHEN $code IN concept.secondary_codes THEN 1
                   WHEN $code IN concept.codes OR $code IN concept.merged_ids THEN 0
                   ELSE 2 END AS tier
WITH tier, collect(concept) AS concepts ORDER BY tier LIMIT 1
UNWIND concepts AS concept
RETURN concept.id AS id, concept.name AS name, coalesce(concept.codes, []) AS codes
ORDER BY id
