"""Read a user's Keras or PyTorch model as a problem, without running it or needing either framework.

    >>> problem_from_source("Sequential([Input((50, 1)), LSTM(10)])")
    {'framework': 'keras', 'input': {'timesteps': 50, 'features': 1}, 'layers': [{'type': 'lstm', 'units': 10}]}

The modules, in the order that a model passes through them:

    source  → pasted → interpreter ┐
                                   ├→ a Model of LayerCalls → entries → chain → a ProblemDict
    archive → config ──────────────┘

Whatever may change the parameter count and is not understood is an InputError. To add a layer, add a row to
signatures.py.
"""

from lstm_sym.networks.models.archive import problem_from_archive
from lstm_sym.networks.models.config import problem_from_config
from lstm_sym.networks.models.source import problem_from_source

__all__ = ["problem_from_archive", "problem_from_config", "problem_from_source"]
