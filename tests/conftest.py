import os
import shutil

import pytest
from click.testing import CliRunner

from lstm_sym.cli.commands import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and fails the test on a traceback."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


@pytest.fixture(scope="session")
def program():
    """The path of an outside program. Without it a test is skipped, except in CI, where it fails."""

    def find(name):
        if path := shutil.which(name):
            return path
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture
def streams_by_position(monkeypatch):
    """Draws a blueprint's numbers as release 0.1.0 did, for tests that were written round those numbers."""
    monkeypatch.setattr(
        "lstm_sym.quiz.composing.stream_names", lambda requests: [str(place + 1) for place in range(len(requests))]
    )
