"""The activations that SymPy lacks."""

import sympy


class sigma(sympy.Function):
    """The logistic function, whose derivative is written with its own value."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return self * (1 - self)

    def _eval_evalf(self, precision: int) -> sympy.Expr | None:
        return (1 / (1 + sympy.exp(-self.args[0])))._evalf(precision) if self.args[0].is_number else None


class relu(sympy.Function):
    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.Heaviside(self, 0)

    def _eval_evalf(self, precision: int) -> sympy.Expr | None:
        return sympy.Max(0, self.args[0])._evalf(precision) if self.args[0].is_number else None
