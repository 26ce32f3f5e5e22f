"""The classifier of Dünser (2012), with every choice that the thesis varied."""

from typing import Any, Literal, Self, get_args

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.counting import TermCounter
from ontolift.classify.phrases import StatisticalPhrases
from ontolift.classify.selection import FeatureSelector
from ontolift.classify.svm import Classifier, Kernel, Svm
from ontolift.classify.terms import Texts, ThesisTerms, as_enriched
from ontolift.classify.weighting import LanguageModel, LatentFactors
from ontolift.settings import Strategy
from ontolift_loaders.errors import OntoliftError

Weighting = Literal["tfidf", "lm", "lm-original", "lsi"]


class ThesisClassifier(Classifier):
    """Terms, phrases, selection, weighting and an SVM, all fitted on what `fit` is given.

    The defaults are the thesis's best on new data, "LM UMLS (FR0)" in its table 4.5.
    """

    def __init__(
        self,
        *,
        strategy: Strategy | None = "replace",
        depth: int | None = 0,
        stem: bool = True,
        drop_stop_words: bool = True,
        phrases: bool = False,
        selection: str = "cdr",
        features: int | None = 3250,
        min_df: float = 0.0,
        max_df: float = 1.0,
        weighting: Weighting = "lm",
        factors: int = 100,
        kernel: Kernel = "linear",
        C: float = 0.6,
    ) -> None:
        self.strategy = strategy
        self.depth = depth
        self.stem = stem
        self.drop_stop_words = drop_stop_words
        self.phrases = phrases
        self.selection = selection
        self.features = features
        self.min_df = min_df
        self.max_df = max_df
        self.weighting = weighting
        self.factors = factors
        self.kernel = kernel
        self.C = C

    def fit(self, X: Texts, y: Array) -> Self:
        y = self._number_classes(y)
        self.steps_ = Pipeline(
            [
                ("terms", self.terms()),
                ("phrases", StatisticalPhrases() if self.phrases else "passthrough"),
                ("counts", TermCounter()),
                *self.count_steps(),
            ]
        )
        self.svm_ = self.svm().fit(self.steps_.fit_transform(as_enriched(X), y), y)
        self._forget_unselected_terms()
        return self

    def decision_function(self, X: Texts) -> Array:
        return self.svm_.decision_function(self.transform(X))

    def transform(self, X: Texts) -> Matrix:
        return self.steps_.transform(as_enriched(X, fitted=self))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.asarray(self.steps_[2:].get_feature_names_out())

    def terms(self) -> ThesisTerms:
        return ThesisTerms(
            strategy=self.strategy,
            depth=self.depth,
            stem=self.stem,
            drop_stop_words=self.drop_stop_words,
        )

    def count_steps(self) -> list[tuple[str, Any]]:
        """The steps from counts to features."""
        selector = FeatureSelector(
            function=self.selection, features=self.features, min_df=self.min_df, max_df=self.max_df
        )
        return [("selection", selector), *self._weighting()]

    def svm(self) -> Svm:
        return Svm(kernel=self.kernel, C=self.C)

    def _forget_unselected_terms(self) -> None:
        """A model is passed around, so it must hold no word of the training texts in vain."""
        steps = self.steps_
        steps["counts"].keep(steps["selection"].get_support())
        steps.set_params(selection="passthrough")
        if self.phrases:
            kept = set(steps["counts"].get_feature_names_out())
            steps["phrases"].phrases_ = sorted(kept.intersection(steps["phrases"].phrases_))

    def _weighting(self) -> list[tuple[str, Any]]:
        # Weka, which the thesis used, scales each feature to its range, and the thesis's values
        # of C assume it. For tf-idf that would cancel the idf, so rows get length 1 instead.
        scaling = ("scaling", MaxAbsScaler())
        match self.weighting:
            case "tfidf":
                return [("weighting", TfidfTransformer())]
            case "lm" | "lm-original":
                return [("weighting", LanguageModel(modified=self.weighting == "lm")), scaling]
            case "lsi":
                return [("weighting", LatentFactors(factors=self.factors)), scaling]
        raise OntoliftError(f"The weighting must be one of {', '.join(get_args(Weighting))}.")
