"""The options of the commands that work through large corpora.

A command with a parameter `scaling: Scaling` gets them all from `@scales`.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontolift.cli.console import counting
from ontolift.cli.inputs import Inputs
from ontolift.cli.options import option_group
from ontolift_loaders.documents import document_files
from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.io.output import FileVersion

if TYPE_CHECKING:
    from ontolift.execution.cluster import Cluster

PANEL = "Large corpora"


@dataclass(frozen=True)
class Scaling:
    jobs: int | None
    scheduler: str | None
    resume: bool

    def cluster(
        self, inputs: Inputs, files: list[FileVersion], output: Path | None
    ) -> "Cluster | None":
        """The cluster that was asked for, set to read `files` in the way of `inputs`."""
        from ontolift.execution.cluster import Cluster

        if not self.scheduler:
            return None
        if output is None or (output.exists() and not output.is_file()):
            raise OntoliftError("Workers write their parts beside the output. Name a file with -o.")
        for file in files:
            if not file.path.is_file():
                raise InputError(file.path, "workers cannot read a pipe. Save it as a file.")
        read = replace(inputs, paths=[]).read  # Without every path in every task.
        progress = partial(counting, description="Files", total=len(files))
        return Cluster(
            self.scheduler, [file.absolute() for file in files], read, output, self.resume, progress
        )


def input_files(inputs: Inputs) -> list[FileVersion]:
    return [FileVersion.of(path) for path in document_files(inputs.paths)]


def _option(*names: str, help: str, default: str | bool = False, **more: Any) -> Any:
    return typer.Option(*names, help=help, show_default=default, rich_help_panel=PANEL, **more)


def _scaling(
    jobs: Annotated[
        int | None,
        _option(min=1, help="How many cores to use.", default="all, on a large corpus"),
    ] = None,
    scheduler: Annotated[
        str | None,
        _option(metavar="ADDRESS", help="Run on this Dask cluster, one task for each input file."),
    ] = None,
    resume: Annotated[bool, _option("--resume", help="Finish an interrupted run.")] = False,
) -> Scaling:
    if jobs and scheduler:
        problem = "a cluster uses all its workers. Give --jobs or --scheduler, not both."
        raise typer.BadParameter(problem, param_hint="--jobs")
    return Scaling(jobs, scheduler, resume)


scales = option_group("scaling", _scaling)
