"""The options that choose a classifier.

A command with a parameter `method` gets them from `@chooses_method`, as keywords for the library.
"""

from typing import Annotated, Any, Literal

import typer

from ontolift.cli.options import listed, option_group, option_in

RecallOption = Annotated[
    float | None,
    typer.Option(
        metavar="SHARE",
        help="Set the threshold, from held-out predictions, to find this share of the relevant.",
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        min=1, help="How many cores to use.", show_default="all, to enrich a large corpus"
    ),
]

_option = option_in("The classifier (a list such as 0.4,0.6,1 is searched by cross-validation)")


def _list(metavar: str, help: str, *names: str) -> Any:
    return _option(help, *names, metavar=metavar)


def _method(
    preset: Annotated[
        Literal["default", "words", "baseline", "thesis"],
        _option("words is the default without concepts; baseline and thesis are Dünser's (2012)."),
    ] = "default",
    depth: Annotated[str | None, _list("N|all", "How many hypernym steps to use.")] = None,
    C: Annotated[str | None, _list("NUMBER", "The SVM's penalty.", "--c", "-C")] = None,
    concept_weight: Annotated[
        str | None, _list("NUMBER", "Default preset: concepts' weight, where words have 1.")
    ] = None,
    strategy: Annotated[str | None, _list("NAME", "Thesis: add replace only.")] = None,
    selection: Annotated[
        str | None, _list("NAME", "Thesis: df tf dia ig mi chi2 ngl rs or gss cdr.")
    ] = None,
    features: Annotated[str | None, _list("N|all", "Thesis: how many terms to keep.")] = None,
    min_df: Annotated[str | None, _list("SHARE", "Thesis: drop rarer terms.")] = None,
    max_df: Annotated[str | None, _list("SHARE", "Thesis: drop commoner terms.")] = None,
    weighting: Annotated[str | None, _list("NAME", "Thesis: tfidf lm lm-original lsi.")] = None,
    factors: Annotated[str | None, _list("N", "Thesis: how many factors LSI keeps.")] = None,
    kernel: Annotated[str | None, _list("NAME", "Thesis: linear quadratic rbf.")] = None,
    phrases: Annotated[
        bool | None, _option("Thesis: add statistical phrases.", "--phrases")
    ] = None,
    stem: Annotated[bool | None, _option("Thesis: Snowball stemming.", "--stem/--no-stem")] = None,
    drop_stop_words: Annotated[
        bool | None, _option("Thesis: the SMART list.", "--drop-stop-words/--keep-stop-words")
    ] = None,
) -> dict[str, Any]:
    given = {name: value for name, value in locals().items() if value is not None}
    lists = {name: listed([value]) for name, value in given.items() if isinstance(value, str)}
    return given | lists | {"preset": preset}


chooses_method = option_group("method", _method)
