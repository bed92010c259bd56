"""Seeded random problem tables, as `solve` takes them."""

import random

MERGES = ("concat", "sum", "mul", "ave")
ACTIVATIONS = ("linear", "tanh", "relu", "sigmoid", "softmax")

# reference.py has each of these again, as Python.
CUSTOM_CELLS = {
    "light-gate": [
        "g(t) = σ(Wxg·x(t) + Whg·h(t-1) + bg)",
        "h(t) = g(t) ⊙ h(t-1) + (1 - g(t)) ⊙ tanh(Wxc·x(t) + bc)",
    ],
    # Constants, the ASCII operators, and U and p each used more than once.
    "shared-weights": [
        "a(t) = tanh(Wxa @ x(t) + U @ h(t-1) + ba)",
        "g(t) = sigmoid(U @ a(t) + p * h(t-1) + 1)",
        "h(t) = 0.5 * g(t) * a(t) + (1 - g(t)) * p * U @ h(t-1)",
    ],
    # Products of matrices, a state as long as x, a value times itself, and equations out of order.
    "nested-products": [
        "h(t) = tanh(A·(u(t) ⊙ u(t) - A·h(t-1)) + bh)",
        "u(t) = σ(-A·B·d(t) + D·relu(A·h(t-1) + bu))",
        "d(t) = x(t) - 0.25 * d(t-1)",
    ],
}

# A variant is a cell, with whatever else changes its equations.
IN_PYTORCH = ("rnn", "lstm", "projected lstm", "reset-after gru")
NOT_IN_PYTORCH = (
    *("gru", "peephole-lstm", "square residual-lstm", "oblong residual-lstm", "square regu", "oblong regu"),
    *CUSTOM_CELLS,
)


def sized_problem(seed, framework):
    """Sizes alone, with only the options that the framework has."""
    rng = random.Random(f"{framework} {seed}")
    given = {"timesteps": rng.randint(1, 9)} if rng.random() < 0.8 else {}
    layers = []
    if rng.random() < 0.3:
        layers.append({"type": "embedding", "vocab": rng.randint(2, 500), "units": rng.randint(1, 16)})
    else:
        given["features"] = rng.randint(1, 12)
    for remaining in reversed(range(rng.randint(1, 3))):
        layers.append(_sized_recurrent(rng, framework))
        layers += _joint(rng, layers[-1], remaining)
        if rng.random() < 0.2:
            layers.append({"type": "dropout", "rate": 0.2})
        for _ in range(rng.choice((0, 0, 0, 1) if remaining else (0, 1, 1, 2))):
            layers.append({"type": "dense", "units": rng.randint(1, 12)} | _sometimes(rng, 0.25, bias=False))
    return {"framework": framework, "input": given, "layers": layers}


def _sized_recurrent(rng, framework):
    layer = {"type": rng.choice(("rnn", "lstm", "gru")), "units": rng.randint(1, 12)}
    layer |= _sometimes(rng, 0.25, bias=False) | _sometimes(rng, 0.4, bidirectional=True)
    if framework == "pytorch":
        layer |= _sometimes(rng, 0.5, num_layers=rng.randint(1, 3))
        if layer["type"] == "lstm":
            layer |= _sometimes(rng, 0.5, proj_size=rng.randrange(layer["units"]))
        return layer
    if layer["type"] == "gru":
        layer |= _sometimes(rng, 0.7, reset_after=rng.random() < 0.4)
    if layer.get("bidirectional"):
        layer |= _sometimes(rng, 0.8, merge=rng.choice(MERGES))
    return layer


def _joint(rng, layer, remaining):
    """Decides what a recurrent layer returns, and gives the repeat-vector that a later one may then need."""
    if rng.random() < (0.75 if remaining else 0.4):
        layer["return_sequences"] = True
        return []
    return [{"type": "repeat-vector", "times": rng.randint(1, 3)}] if remaining else []


def trained_problem(seed, variants):
    """Weights, inputs and targets. Each recurrent layer is one of `variants`."""
    rng = random.Random(f"{variants} {seed}")
    steps, width = rng.randint(1, 4), rng.randint(1, 3)
    problem = {"framework": rng.choice(("textbook", "keras", "pytorch")), "x": _array(rng, steps, width)}
    layers = []
    if rng.random() < 0.2:
        vocab = rng.randint(2, 5)
        problem["x"] = [rng.randrange(vocab) for _ in range(steps)]
        layers.append({"type": "embedding", "weights": {"E": _array(rng, vocab, width)}})
    for remaining in reversed(range(rng.choice((1, 1, 2, 2, 3)))):
        layer, width = _recurrent(rng, rng.choice(variants), width, problem["framework"])
        repeats = _joint(rng, layer, remaining)
        steps = repeats[0]["times"] if repeats else steps if layer.get("return_sequences") else None
        layers += [layer, *repeats, *[{"type": "dropout"}] * (rng.random() < 0.1)]
    for _ in range(rng.choice((0, 1, 1, 1, 2))):
        units = rng.randint(1, 3)
        layer = {"type": "dense", "activation": rng.choice(ACTIVATIONS)} | _sometimes(rng, 0.2, bias=False)
        layers.append(layer | {"weights": _weights(rng, {"Why": (units, width), "by": (units,)}, layer)})
        width = units
    if layers[-1].get("activation") in ("softmax", "sigmoid") and rng.random() < 0.7:
        problem["loss"] = "cross-entropy"
    # Softmax and cross-entropy cancel to output − target only when every row sums to 1.
    share = rng.choice((0, 0.5, 1))
    rows = [_distribution(rng, width) if rng.random() < share else _array(rng, width) for _ in range(steps or 1)]
    problem |= {"layers": layers, "targets": rows if steps else rows[0]}
    return problem | _sometimes(rng, 0.5, learning_rate=rng.choice((0.01, 0.1, 0.5)))


def _recurrent(rng, variant, m, framework):
    """The layer, and the width that it passes on."""
    form, _, cell = variant.rpartition(" ")
    n = rng.choice({"square": [m], "oblong": sorted({1, 2, 3} - {m}), "projected": [2, 3, 4]}.get(form, [1, 2, 3]))
    layer = {"type": {"name": cell, "equations": CUSTOM_CELLS[cell]} if cell in CUSTOM_CELLS else cell}
    layer |= _sometimes(rng, 0.2, bias=False)
    shapes, states = _shapes(cell, m, n)
    if cell == "rnn":
        layer |= _sometimes(rng, 0.4, activation="relu")
    if form == "reset-after":
        shapes["bhc"] = (n,)
    if cell == "gru" and (bool(form) == (framework == "textbook") or rng.random() < 0.5):
        layer["reset_after"] = bool(form)  # otherwise left to the framework's default
    width = n
    if form == "projected":
        width = states["h"] = layer["proj_size"] = rng.randrange(1, n)
        shapes |= {f"Wh{gate}": (n, width) for gate in "fico"} | {"Whr": (width, n)}
    tables = [("weights", "initial")]
    if rng.random() < 0.35:
        tables.append(("backward", "backward_initial"))
        layer |= _sometimes(rng, 0.8, merge=rng.choice(MERGES))
        width *= 2 if layer.get("merge", "concat") == "concat" else 1
    for weights, initial in tables:
        layer[weights] = _weights(rng, shapes, layer)
        if start := {name: _array(rng, length) for name, length in states.items() if rng.random() < 0.5}:
            layer[initial] = start
    return layer, width


def _shapes(cell, m, n):
    """The shape of each weight, and the length of each state."""

    def sets(letters, recurrent="Wh"):
        kinds = {"Wx": (n, m), recurrent: (n, n), "b": (n,)}
        return {kind + letter: shape for letter in letters for kind, shape in kinds.items()}

    shortcut = {} if m == n else {"Ws": (n, m)}
    candidate = {"Wxc": (n, m), "bc": (n,)}
    return {
        "rnn": (sets("h"), {"h": n}),
        "lstm": (sets("fico"), {"h": n, "C": n}),
        "gru": (sets("zrc"), {"h": n}),
        "peephole-lstm": (sets("fico") | dict.fromkeys(("pf", "pi", "po"), (n,)), {"h": n, "C": n}),
        "residual-lstm": (sets("fico") | {"Wp": (n, n)} | shortcut, {"h": n, "C": n}),
        "regu": (sets("fo", "Wc") | candidate | shortcut, {"C": n}),
        "light-gate": (sets("g") | candidate, {"h": n}),
        "shared-weights": ({"Wxa": (n, m), "U": (n, n), "ba": (n,), "p": (n,)}, {"h": n}),
        "nested-products": ({"A": (n, n), "B": (n, m), "D": (n, n), "bu": (n,), "bh": (n,)}, {"h": n, "d": m}),
    }[cell]


def _weights(rng, shapes, layer):
    return {name: _array(rng, *shape) for name, shape in shapes.items() if layer.get("bias", True) or name[0] != "b"}


def _array(rng, length, *rest):
    # With few decimals a sum can be 0 on paper and 1e-17 in floats, and relu's slope would differ.
    return [_array(rng, *rest) if rest else round(rng.uniform(-1, 1), 6) for _ in range(length)]


def _distribution(rng, length):
    """Quarters, so that the sum is exactly 1 in decimals and in floats."""
    places = [rng.randrange(length) for _ in range(4)]
    return [places.count(place) / 4 for place in range(length)]


def _sometimes(rng, chance, **options):
    return options if rng.random() < chance else {}
