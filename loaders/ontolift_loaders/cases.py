"""Moving to lists.py."""

from ontolift_loaders.lists import Case as Case
from ontolift_loaders.lists import read_cases as read_cases
