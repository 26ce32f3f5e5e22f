"""Does expansion help a labelled corpus, and how deep should it go? See docs/study.md."""

from ontolift.study.design import Design, Sweep, read_design
from ontolift.study.results import Study, tables, verdict
from ontolift.study.running import read_labelled, run, run_study

__all__ = [
    "Design",
    "Study",
    "Sweep",
    "read_design",
    "read_labelled",
    "run",
    "run_study",
    "tables",
    "verdict",
]
