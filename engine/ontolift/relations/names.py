"""Names that annotated abstracts have for the graph's concepts, and that the graph lacks.

Unlike a whole tuning, these change nothing that the graph finds by itself.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ontolift.classify.relations.pair_classifier import Example
from ontolift.classify.relations.sentences import wording
from ontolift.enrich.codes import resolve_codes
from ontolift.graph import OntologyGraph
from ontolift.text.words import plain_words

MOST_WORDS = 5


def missing_names(abstracts: Sequence[Example], graph: OntologyGraph) -> dict[str, str]:
    """Each with its concept, if more than half of the abstracts that have it mark it as that.

    A single word must be marked twice, as it may mean something else in other texts.
    """
    marked: dict[str, Counter[str]] = defaultdict(Counter)
    known = set()
    for text, document in abstracts:
        known |= {wording(mention.text) for mention in document.mentions}
        names = ((document.text[name.start : name.end], name.ids) for name in text.names)
        # An abbreviation means something only in its own abstract.
        plain = {
            (wording(name), ids[0]) for name, ids in names if not ids[1:] and name[1:].islower()
        }
        for name, code in sorted(plain):
            marked[name][code] += 1
    holders = Counter[str]()
    for _, document in abstracts:
        words = plain_words(document.text)
        sizes = range(1, MOST_WORDS + 1)
        runs = {" ".join(words[at : at + size]) for size in sizes for at in range(len(words))}
        holders.update(runs & marked.keys())
    codes = {
        name: code
        for name in sorted(holders.keys() - known)
        for code, times in marked[name].most_common(1)
        if times > holders[name] / 2 and (" " in name or times > 1)
    }
    concepts = resolve_codes(graph, set(codes.values()))
    return {name: concepts[code] for name, code in codes.items() if code in concepts}
