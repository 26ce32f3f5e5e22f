"""The options of the commands that work through large corpora.

A command with a parameter `scaling: Scaling` gets them all from `@scales`.
"""

from dataclasses import dataclass
from typing import Annotated

from ontolift.cli.options import option_group, option_in

_option = option_in("Large corpora")


@dataclass(frozen=True)
class Scaling:
    jobs: Annotated[
        int | None, _option("How many cores to use.", min=1, shown="all, on a large corpus")
    ] = None
    scheduler: Annotated[
        str | None,
        _option("Run on this Dask cluster, one task for each input file.", metavar="ADDRESS"),
    ] = None
    resume: Annotated[
        bool,
        _option(
            "Finish a stopped run, as any rerun does, but fail if this is another.", "--resume"
        ),
    ] = False


scales = option_group("scaling", Scaling)
