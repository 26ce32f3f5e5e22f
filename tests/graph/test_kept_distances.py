from ontolift._support.derived import derived_folder
from ontolift.graph.neo4j.kept import kept_distances

PAIRS = [("a", "bc"), ("ab", "c"), ("abc", "abcd")]


def ask(fingerprint, terms, pairs):
    """The pairs that had to be searched for."""
    searched = []

    def lengths(some):
        return {(one, other): 10 * len(one) + len(other) for one, other in some}

    def search(some):
        searched.extend(some)
        return lengths(some)

    assert kept_distances(fingerprint, terms, pairs, search) == lengths(pairs)
    return searched


def test_an_answer_serves_again_only_for_the_same_graph_and_terms():
    assert ask("kept", 8, PAIRS[:1]) == PAIRS[:1]
    assert ask("kept", 8, PAIRS) == PAIRS[1:]
    assert ask("kept", 8, PAIRS) == []
    assert ask("kept", 4, PAIRS) == ask("kept elsewhere", 8, PAIRS) == PAIRS


def test_a_damaged_file_changes_no_answer():
    ask("damaged", 8, PAIRS)
    [file] = derived_folder("damaged").glob("*.sqlite")
    file.write_bytes(b"not a database" * 1000)
    assert ask("damaged", 8, PAIRS) == PAIRS
