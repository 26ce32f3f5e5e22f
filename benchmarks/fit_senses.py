"""Fit the weights of `--wsd context`, and score them on abbreviations that they never saw.

    python benchmarks/fit_senses.py GRAPH

GRAPH holds open-rrf. It rewrites engine/ontolift/enrich/senses/weights.toml. A third of the terms,
and all terms of the cases in senses/abbreviations.jsonl, are kept out of the fit.
"""

import sys
import zlib
from pathlib import Path

import numpy as np
import tomli_w
from public_abstracts import DATA, public_abstracts
from scipy.optimize import minimize
from scipy.special import logsumexp
from sense_cases import ambiguous_cases, doubtful_cases, paired_cases, undefined_uses
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ontolift import Enricher
from ontolift.enrich.disambiguation import planted
from ontolift.enrich.senses import context
from ontolift_loaders.lists import read_cases

SHARED_TERMS = {record["term"] for _, record in read_cases(DATA / "senses/abbreviations.jsonl")}


def is_held_out(term):
    return term in SHARED_TERMS or zlib.crc32(term.encode()) % 3 == 0


def features(linker, cases):
    """For each case, a row of features for each candidate."""
    ids = {id_: id_ for case in cases for id_ in case.candidates}
    batch, senses, _ = planted(linker, cases, ids)
    numbers = batch.senses.numbered(senses)
    is_asked = batch.spans.senses == np.repeat(numbers, np.diff(batch.bounds))
    found = linker.choose.context(batch, np.flatnonzero(is_asked))
    return np.split(found.features(), found.candidates.bounds[1:-1])


def choices(linker, uses):
    """The features of each case's candidates, with the place of the right one."""
    cases = [use.case(candidates) for use, candidates in uses]
    right = [case.candidates.index(use.meant) for case, (use, _) in zip(cases, uses, strict=True)]
    return list(zip(features(linker, cases), right, strict=True))


def fit_choice(examples):
    """A conditional logit: the weights under which the right candidates are likeliest."""
    widest, columns = max(len(rows) for rows, _ in examples), examples[0][0].shape[1]
    margins = np.zeros((len(examples), widest, columns))
    padding = np.full((len(examples), widest), -np.inf)
    for number, (rows, right) in enumerate(examples):
        margins[number, : len(rows)], padding[number, : len(rows)] = rows - rows[right], 0

    def loss(weights):
        return logsumexp(margins @ weights + padding, axis=1).sum() + weights @ weights

    return minimize(loss, np.zeros(columns), method="L-BFGS-B").x


def accuracy(weights, examples):
    return np.mean([np.argmax(rows @ weights) == right for rows, right in examples])


def best_senses(linker, uses, weights):
    """The features of each doubtful acronym's best sense, and whether that sense is meant."""
    rows = features(linker, [use.case(ids) for use, ids, _ in uses])
    best = [int(np.argmax(some @ weights)) for some in rows]
    meant = [ids[at] in right for at, (_, ids, right) in zip(best, uses, strict=True)]
    return np.array([some[at] for some, at in zip(rows, best, strict=True)]), meant


def named(weights):
    return dict(zip(context.Features._fields, np.round(weights, 2).tolist(), strict=True))


def main(location):
    with Enricher(location) as enricher:
        linker, graph = enricher.linker, enricher.graph
        uses = list(undefined_uses(public_abstracts(), linker))
        seen = [use for use in uses if not is_held_out(use.term)]
        unseen = [use for use in uses if is_held_out(use.term) and use.term not in SHARED_TERMS]

        examples = choices(linker, [*ambiguous_cases(seen, graph), *paired_cases(seen, graph)])
        weights = fit_choice(examples)
        tests = list(ambiguous_cases(unseen, graph))
        held_out = choices(linker, tests)
        print(
            f"Choice: fitted on {len(examples):,} cases. Accuracy "
            f"{accuracy(weights, held_out):.3f} on {len(tests)} cases of "
            f"{len({use.term for use, _ in tests})} unseen terms, where the weights that were "
            f"there score {accuracy(context._CHOICE, held_out):.3f}."
        )

        rows, meant = best_senses(linker, list(doubtful_cases(seen, linker)), weights)
        listed = LogisticRegression().fit(rows, meant)
        test_rows, test_meant = best_senses(linker, list(doubtful_cases(unseen, linker)), weights)
        area = roc_auc_score(test_meant, listed.decision_function(test_rows))
        print(
            f"Listed or not: fitted on {len(meant):,}. AUC {area:.3f} on {len(test_meant)} unseen."
        )

    fitted = {
        "listed_bias": round(float(listed.intercept_[0]), 2),
        "choice": named(weights),
        "listed": named(listed.coef_[0]),
    }
    heading = "# Written by benchmarks/fit_senses.py. features.py says what each feature is.\n"
    Path(context.__file__).with_name("weights.toml").write_text(heading + tomli_w.dumps(fitted))


if __name__ == "__main__":
    main(*sys.argv[1:])
