"""`refcft vectors`: write the golden vectors into a folder, for a port in any language."""

from argparse import ArgumentParser, Namespace

from refcft.cli.report import Report
from refcft.golden.vector import save, vectors


def configure(parser: ArgumentParser) -> None:
    """The options of this verb."""
    parser.add_argument("folder", metavar="DIR", help="it gets one JSON file for each stage")


def run(args: Namespace) -> Report:
    """The paths of the files that were written."""
    paths = [str(path) for path in save(vectors(), args.folder)]
    return Report({"files": paths}, "\n".join(paths))
