"""A user's Keras or PyTorch model as a problem file's table, without running it or needing either framework.

    source  → pasted → interpreter ┐
                                   ├→ a Model of layer Calls → entries → chain → the table
    archive → config ──────────────┘

Whatever may change the count and is not understood is an InputError. To add a layer, add a row to signatures.py.
"""

from lstm_sym.models.archive import problem_from_archive
from lstm_sym.models.config import problem_from_config
from lstm_sym.models.source import problem_from_source

__all__ = ["problem_from_archive", "problem_from_config", "problem_from_source"]
