"""Exercises on recurrent networks, with keys derived from each cell's equations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lstm_sym.api.deriving import Derivation, derive
    from lstm_sym.api.quizzes import Quiz, generate
    from lstm_sym.api.solving import Solution, solve
    from lstm_sym.errors import InputError

__all__ = ["Derivation", "InputError", "Quiz", "Solution", "derive", "generate", "solve"]

# Imported on first use, so that `lstm-quiz --help` does not wait for SymPy.
_MODULES = {
    "Derivation": "api.deriving",
    "derive": "api.deriving",
    "Quiz": "api.quizzes",
    "generate": "api.quizzes",
    "Solution": "api.solving",
    "solve": "api.solving",
    "InputError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lstm_sym' has no attribute {name!r}")
    return getattr(import_module(f"lstm_sym.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
