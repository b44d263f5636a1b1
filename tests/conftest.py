import json
import os
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from refcft._base.parallel import thread_settings
from refcft.cli import main

os.environ.update(thread_settings())

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,  # a first call may fill mpmath's caches
    max_examples=20,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Gives status, out, err and, with --json, data."""

    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    def run(command, *more):
        words = command.split() + [str(word) for word in more]
        status = main(words)
        out, err = capsys.readouterr()
        data = json.loads(out, parse_constant=refuse) if "--json" in words and out else None
        return SimpleNamespace(status=status, out=out, err=err, data=data)

    return run


@pytest.fixture
def refused(cli):
    """Run a command that must get status 2 and one line; gives that line."""

    def run(command, *more):
        result = cli(command, *more)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result
        return result.err

    return run
