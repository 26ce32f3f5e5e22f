"""The eleven feature selection functions of Dünser (2012), sections 3.6.3 and 3.6.4.

The thesis has two classes. With more, each is set against all the others.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import rel_entr
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_X_y

from ontolift.classify.arrays import Array, CountTransformer, Matrix, memberships
from ontolift_loaders.errors import OntoliftError

RELEVANCY_DAMPING = 0.006
ODDS_FLOOR = 0.0004
ONE_CLASS_RATIO = 5000


class OneClassError(OntoliftError, ValueError):
    """scikit-learn expects a ValueError here."""


class Tables:
    """Each term's two-by-two table with each class, as arrays of classes by terms."""

    def __init__(self, X: Matrix, y: Array) -> None:
        X = sparse.csr_matrix(X, dtype=float)
        members = memberships(y)
        if np.ndim(y) == 2:  # Each label is a two-class problem of its own.
            members = np.hstack([members, ~members])
        members = members[:, members.any(axis=0) & ~members.all(axis=0)].astype(float)
        if not members.size:
            raise OneClassError("Features cannot be selected with documents of one class only.")
        self.documents: int = X.shape[0]
        self.df: Array = np.asarray(X.sign().sum(axis=0)).ravel()
        self.tf: Array = np.asarray(X.sum(axis=0)).ravel()
        self.tf_in_class: Array = (X.T @ members).T
        self.p_term = self.df / self.documents
        self.p_class: Array = members.mean(axis=0)[:, None]
        df_in_class, sizes = (X.sign().T @ members).T, members.sum(axis=0)[:, None]
        self.p_both: Array = df_in_class / self.documents
        self.p_class_without_term: Array = (sizes - df_in_class) / self.documents
        self.rate_inside: Array = df_in_class / sizes
        self.rate_outside: Array = (self.df - df_in_class) / (self.documents - sizes)

    @property
    def covariance(self) -> Array:
        """p(t, c) p(not t, not c) - p(t, not c) p(not t, c), which simplifies to this."""
        return np.asarray(self.p_both - self.p_term * self.p_class)

    @property
    def correlation(self) -> Array:
        variances = self.p_term * (1 - self.p_term) * self.p_class * (1 - self.p_class)
        return _ratio(self.covariance, np.sqrt(variances), otherwise=0)


def information_gain(t: Tables) -> Any:
    with_term = rel_entr(t.p_both, t.p_term * t.p_class)
    without_term = rel_entr(t.p_class_without_term, (1 - t.p_term) * t.p_class)
    return (with_term + without_term).sum(axis=0)


def mutual_information(t: Tables) -> Any:
    return np.log(_ratio(t.p_both, t.p_term * t.p_class, otherwise=1).max(axis=0))


def relevancy_score(t: Tables) -> Any:
    """The rate inside the class over the rate outside it.

    Formula 3.8 has the bar on the term instead of the class. Read so, it would rank terms exactly
    as DIA does, whatever the damping that the thesis goes on to tune.
    """
    ratios = (t.rate_inside + RELEVANCY_DAMPING) / (t.rate_outside + RELEVANCY_DAMPING)
    return np.log(ratios.max(axis=0))


def odds_ratio(t: Tables) -> Any:
    def odds(rates: Array) -> Any:
        rates = np.select([rates == 0, rates == 1], [ODDS_FLOOR, 1 - ODDS_FLOOR], rates)
        return rates / (1 - rates)

    ratios = odds(t.rate_inside) / odds(t.rate_outside)
    return (ratios + 1 / ratios).max(axis=0)


def class_discrimination_ratio(t: Tables) -> Any:
    inside, outside = t.tf_in_class / t.p_class, (t.tf - t.tf_in_class) / (1 - t.p_class)
    one_class = (outside == 0).any(axis=0)
    ratios = _ratio(inside, outside, otherwise=0).max(axis=0)
    return t.tf * np.sqrt(np.where(one_class, ONE_CLASS_RATIO, ratios))


FUNCTIONS: dict[str, Callable[[Tables], Array]] = {
    "df": lambda t: t.df,
    "tf": lambda t: t.tf,
    "dia": lambda t: t.rate_inside.max(axis=0),
    "ig": information_gain,
    "mi": mutual_information,
    "chi2": lambda t: t.documents * (t.correlation**2).max(axis=0),
    "ngl": lambda t: np.sqrt(t.documents) * t.correlation.max(axis=0),
    "rs": relevancy_score,
    "or": odds_ratio,
    "gss": lambda t: t.covariance.max(axis=0),
    "cdr": class_discrimination_ratio,
}


class FeatureSelector(SelectorMixin, CountTransformer):
    """Keeps the `features` best columns of a count matrix, by one of `FUNCTIONS`.

    Only terms in a share of documents from `min_df` to `max_df` compete, and `features=None`
    keeps all of those.
    """

    def __init__(
        self,
        *,
        function: str = "cdr",
        features: int | None = 3250,
        min_df: float = 0.0,
        max_df: float = 1.0,
    ) -> None:
        self.function = function
        self.features = features
        self.min_df = min_df
        self.max_df = max_df

    def fit(self, X: Matrix, y: Array) -> Self:
        if self.function not in FUNCTIONS:
            raise OntoliftError(
                f'"{self.function}" is no selection function. Choose from {", ".join(FUNCTIONS)}.'
            )
        X, y = check_X_y(self._counts(X, fitting=True), y, accept_sparse=True, multi_output=True)
        tables = Tables(X, y)
        self.scores_ = FUNCTIONS[self.function](tables)
        shares = tables.p_term
        eligible = np.flatnonzero((shares > 0) & (shares >= self.min_df) & (shares <= self.max_df))
        if not eligible.size:
            raise OntoliftError(
                f"No term is in {self.min_df:.1%} to {self.max_df:.1%} of the documents. "
                "Check that they have text, or widen the document frequency thresholds."
            )
        # Rounding lets equal scores tie, and a tie goes to the term that is in more documents.
        order = np.lexsort((-tables.df[eligible], -self.scores_[eligible].round(12)))
        self.support_ = np.zeros(X.shape[1], dtype=bool)
        self.support_[eligible[order[: self.features]]] = True
        return self

    def _get_support_mask(self) -> Array:
        return np.asarray(self.support_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _ratio(above: Array, below: Array, otherwise: float) -> Array:
    ratios = np.full(above.shape, float(otherwise))
    np.divide(above, below, out=ratios, where=below > 0)
    return ratios
