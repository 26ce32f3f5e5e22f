"""Plain views of what an ontology reader returned."""


def names(tables, concept=None):
    rows = tables.names if concept is None else tables.names.filter(concept=concept)
    return set(rows["name"])


def best_name(tables, concept):
    rows = tables.names.filter(concept=concept)
    return rows["name"][rows["rank"].arg_max()]


def edges(tables):
    return set(tables.isa.select("child", "parent").rows())


def merges(tables):
    return {row[:2] for table in (tables.same_as, tables.history) for row in table.rows()}


def content(tables):
    return {
        name: sorted(rows.rows()) if name == "row_uses" else rows.rows()
        for name, rows in tables.frames().items()
    }


def relations(tables):
    return set(tables.relations.select("subject", "type", "object").rows())
