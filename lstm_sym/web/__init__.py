"""The practice pages: a thin Flask shell, with no exercise or marking logic of its own."""
