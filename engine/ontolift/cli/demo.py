"""`ontolift demo`: the main job on a real ontology, with nothing to set up."""

from collections.abc import Mapping

import typer
from rich import box
from rich.table import Table
from rich.text import Text

import ontolift as ol
from ontolift.cli.console import out

app = typer.Typer()


@app.command()
def demo() -> None:
    """Enrich three model-written abstracts with the Human Phenotype Ontology."""
    shown = ol.demo.run()
    out.print(
        f"The Human Phenotype Ontology ({shown.concepts:,} concepts) on three "
        "model-written abstracts, which report no real study.\n"
    )
    for document in shown.documents:
        _print_document(document, shown.names, shown.first_parents)
    out.print("Try a file of your own on the same graph:", style="bold")
    out.print(f'  ontolift enrich FILE -o enriched.html --graph "{shown.graph}"', soft_wrap=True)


def _print_document(
    document: "ol.EnrichedDocument", names: Mapping[str, str], parents: Mapping[str, str]
) -> None:
    mentions = {(one.text.lower(), one.negated): one for one in document.mentions}.values()
    text = Text(document.text.replace("\n\n", ". "))
    text.stylize("bold", *document.sections["title"])
    for mention in document.mentions:
        text.stylize("underline cyan", mention.start, mention.end)
    table = Table("Text", "Concept", "One chain of its hypernyms", box=box.SIMPLE_HEAD)
    for mention in mentions:
        concept = mention.concepts[0]
        parent = parents.get(concept, "")
        chain = filter(None, [parent, parents.get(parent)])
        table.add_row(
            mention.text + " (negated)" * mention.negated,
            Text.assemble(names[concept], " ", (concept, "dim")),
            " › ".join(names[id_] for id_ in chain),
        )
    out.rule(document.id)
    out.print(text, table)
    for mention in mentions:
        if mention.scores:
            out.print(_decision(mention, mention.scores, names), end="\n\n")


def _decision(mention: "ol.Mention", scores: Mapping[str, float], names: Mapping[str, str]) -> Text:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    senses = " over ".join(f"{names[id_]} ({scores[id_]:.2f})" for id_ in ranked)
    context = ", ".join(names[evidence.concept] for evidence in (mention.evidence or ())[:3])
    return Text.assemble(
        (f'Sense of "{mention.text}": ', "bold"), f"{senses}, because of {context}."
    )
