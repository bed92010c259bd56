"""The same jobs done by other tools."""

import logging

import sympy


def math_verify(cases):
    from math_verify import parse, verify

    logging.disable(logging.WARNING)
    # A different number of spaces each time, because it caches what it parses.
    math_verify.calls = getattr(math_verify, "calls", 0) + 1
    for case in cases:
        expected = case["expected"]
        gold = ", ".join(map(str, expected)) if isinstance(expected, list) else str(expected)
        verify(parse(f"${gold}$" + " " * math_verify.calls), parse(f"${case['typed']}$" + " " * math_verify.calls))


def plain_sympy(problem):
    """An LSTM's worked forward pass by `subs`, `evalf` and `latex`."""
    sympy.core.cache.clear_cache()
    weights = {name: sympy.Matrix(value) for name, value in problem["layers"][0]["weights"].items()}
    units = weights["bf"].rows
    symbols = {
        name: sympy.Matrix(*matrix.shape, lambda i, j, name=name: sympy.Symbol(f"{name}{i}{j}"))
        for name, matrix in weights.items()
    }
    numbers = {symbol: number for name in weights for symbol, number in zip(symbols[name], weights[name], strict=True)}
    values, lines = {"h": sympy.zeros(units, 1), "C": sympy.zeros(units, 1)}, []
    v = {name: sympy.Matrix(sympy.symbols(f"{name}:{units}")) for name in "hCfico"}
    x = sympy.Matrix([sympy.Symbol("x")])

    def gate(name, function):
        return (symbols[f"Wx{name}"] * x + symbols[f"Wh{name}"] * v["h"] + symbols[f"b{name}"]).applyfunc(function)

    formulas = {name: gate(name, sympy.tanh if name == "c" else lambda u: 1 / (1 + sympy.exp(-u))) for name in "fico"}
    formulas["C"] = v["C"].multiply_elementwise(v["f"]) + v["i"].multiply_elementwise(v["c"])
    formulas["h"] = v["o"].multiply_elementwise(v["C"].applyfunc(sympy.tanh))
    for (step,) in problem["x"]:
        for name, formula in formulas.items():
            known = {symbol: number for each in values for symbol, number in zip(v[each], values[each], strict=True)}
            values[name] = formula.subs(numbers | known | {x[0]: step}).evalf(4)
            lines.append(f"{sympy.latex(formula)} = {sympy.latex(values[name])}")
    return lines
