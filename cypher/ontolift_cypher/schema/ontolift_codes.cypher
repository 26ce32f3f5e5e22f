// Finds a concept by a whole source code, such as "MSH:D009203", a merged id or a cross-reference.
CREATE FULLTEXT INDEX ontolift_codes IF NOT EXISTS
FOR (concept:OntoliftConcept) ON EACH [concept.codes, concept.merged_ids, concept.xrefs]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'keyword'}}
