from ontolift.classify.default import Hyperparameters as Recipe
from ontolift.classify.default import Trials

__all__ = ["Recipe", "Trials"]
