"""A second implementation of every cell and layer, to check `solve` against. It must not import lstm_sym.

It works one number at a time, so a number may be a float, a `Traced`, or a torch scalar under autograd.
"""

import math
from functools import partial, reduce
from operator import add


class Traced:
    """A number that remembers its slope against each number that it was made from."""

    def __init__(self, value, *sources):
        self.value, self.sources = value, sources
        self.depth = 1 + max((source.depth for source, _ in sources), default=0)

    def item(self):
        return self.value

    def __add__(self, other):
        if isinstance(other, Traced):
            return Traced(self.value + other.value, (self, 1), (other, 1))
        return Traced(self.value + other, (self, 1))

    def __mul__(self, other):
        if isinstance(other, Traced):
            return Traced(self.value * other.value, (self, other.value), (other, self.value))
        return Traced(self.value * other, (self, other))

    def __pow__(self, power):
        return Traced(self.value**power, (self, power * self.value ** (power - 1)))

    def exp(self):
        return Traced(math.exp(self.value), (self, math.exp(self.value)))

    def log(self):
        return Traced(math.log(self.value), (self, 1 / self.value))

    def tanh(self):
        return Traced(math.tanh(self.value), (self, 1 - math.tanh(self.value) ** 2))


def traced_gradients(loss, numbers):
    reached, slopes = [loss], {loss: 1.0}
    for number in reached:
        for source, _ in number.sources:
            if source not in slopes:
                slopes[source] = 0.0
                reached.append(source)
    for number in sorted(reached, key=lambda each: -each.depth):
        for source, slope in number.sources:
            slopes[source] += slopes[number] * slope
    return [slopes.get(number, 0.0) for number in numbers]


class Vector(list):
    """+, − and * go element by element, and a constant stands for a vector of it."""

    def _pairs(self, other):
        return zip(self, other if isinstance(other, list) else [other] * len(self), strict=True)

    def __add__(self, other):
        return Vector(a + b for a, b in self._pairs(other))

    def __mul__(self, other):
        return Vector(a * b for a, b in self._pairs(other))

    __rmul__ = __mul__

    def __sub__(self, other):
        return self + other * -1

    def __rsub__(self, other):
        return self * -1 + other

    def __matmul__(self, vector):
        """For a matrix, which is a vector of rows."""
        return Vector(reduce(add, row * vector) for row in self)


def _each(function, vector):
    return Vector(getattr(math, function)(a) if isinstance(a, float) else getattr(a, function)() for a in vector)


def _float(number):
    return number if isinstance(number, float) else number.item()


def tanh(vector):
    return _each("tanh", vector)


def sigmoid(vector):
    return Vector(a**-1 for a in _each("exp", vector * -1) + 1)


def relu(vector):
    return Vector(a * float(_float(a) > 0) for a in vector)


def softmax(vector):
    powers = _each("exp", vector)
    return powers * reduce(add, powers) ** -1


ACTIVATIONS = {"linear": None, "tanh": tanh, "relu": relu, "sigmoid": sigmoid, "softmax": softmax}


class Weights(dict):
    """By attribute, so that the cells read like their equations. A bias that is left out is 0."""

    def __getattr__(self, name):
        return self.get(name, 0) if name.startswith("b") else self[name]


# A cell takes its weights, x(t), the states of the step before, `let` and the layer's options.
# `let(name, value, activation)` records one equation and returns its result.


def rnn(w, x, old, let, layer):
    let("h", w.Wxh @ x + w.Whh @ old["h"] + w.bh, ACTIVATIONS[layer.get("activation", "tanh")])


def _lstm_gates(w, x, old, let, peepholes=False):
    def peep(name, state):
        return w[name] * state if peepholes else 0

    f = let("f", w.Wxf @ x + w.Whf @ old["h"] + peep("pf", old["C"]) + w.bf, sigmoid)
    i = let("i", w.Wxi @ x + w.Whi @ old["h"] + peep("pi", old["C"]) + w.bi, sigmoid)
    candidate = let("Chat", w.Wxc @ x + w.Whc @ old["h"] + w.bc, tanh)
    c = let("C", old["C"] * f + i * candidate)
    return let("o", w.Wxo @ x + w.Who @ old["h"] + peep("po", c) + w.bo, sigmoid), c


def lstm(w, x, old, let, layer, peepholes=False):
    o, c = _lstm_gates(w, x, old, let, peepholes)
    let("h", w.Whr @ (o * tanh(c)) if layer.get("proj_size") else o * tanh(c))


def residual_lstm(w, x, old, let, layer):
    o, c = _lstm_gates(w, x, old, let)
    shortcut = let("xtilde", x if len(x) == len(c) else w.Ws @ x)
    let("h", o * (w.Wp @ tanh(c) + shortcut))


def gru(w, x, old, let, layer):
    h = old["h"]
    z = let("z", w.Wxz @ x + w.Whz @ h + w.bz, sigmoid)
    r = let("r", w.Wxr @ x + w.Whr @ h + w.br, sigmoid)
    recurrent = r * (w.Whc @ h + w.bhc) if layer["reset_after"] else w.Whc @ (r * h)
    candidate = let("hhat", w.Wxc @ x + recurrent + w.bc, tanh)
    let("h", z * h + (1 - z) * candidate)


def regu(w, x, old, let, layer):
    f = let("f", w.Wxf @ x + w.Wcf @ old["C"] + w.bf, sigmoid)
    o = let("o", w.Wxo @ x + w.Wco @ old["C"] + w.bo, sigmoid)
    candidate = let("Chat", w.Wxc @ x + w.bc, tanh)
    c = let("C", (1 - f) * old["C"] + f * candidate)
    shortcut = let("xtilde", x) if len(x) == len(c) else let("xtilde", w.Ws @ x, tanh)
    let("h", (1 - o) * c + o * shortcut)


def light_gate(w, x, old, let, layer):
    g = let("g", w.Wxg @ x + w.Whg @ old["h"] + w.bg, sigmoid)
    let("h", g * old["h"] + (1 - g) * tanh(w.Wxc @ x + w.bc))


def shared_weights(w, x, old, let, layer):
    a = let("a", w.Wxa @ x + w.U @ old["h"] + w.ba, tanh)
    g = let("g", w.U @ a + w.p * old["h"] + 1, sigmoid)
    let("h", 0.5 * g * a + (1 - g) * w.p * (w.U @ old["h"]))


def nested_products(w, x, old, let, layer):
    d = let("d", x - 0.25 * old["d"])
    u = let("u", w.D @ relu(w.A @ old["h"] + w.bu) - w.A @ (w.B @ d), sigmoid)
    let("h", w.A @ (u * u - w.A @ old["h"]) + w.bh, tanh)


CELLS = {
    "rnn": rnn,
    "lstm": lstm,
    "gru": gru,
    "peephole-lstm": partial(lstm, peepholes=True),
    "residual-lstm": residual_lstm,
    "regu": regu,
    "light-gate": light_gate,
    "shared-weights": shared_weights,
    "nested-products": nested_products,
}
MERGES = {
    "concat": lambda ahead, behind: Vector([*ahead, *behind]),
    "sum": lambda ahead, behind: ahead + behind,
    "mul": lambda ahead, behind: ahead * behind,
    "ave": lambda ahead, behind: 0.5 * (ahead + behind),
}
_NOT_RECURRENT = ("embedding", "dense", "dropout", "repeat-vector", "decoder")


def prefixes(layers):
    """What each layer's names start with. A lone recurrent layer and a closing dense one have nothing."""
    recurrent = [place for place, layer in enumerate(layers) if layer["type"] not in _NOT_RECURRENT]
    last = max(place for place, layer in enumerate(layers) if layer["type"] != "dropout")
    bare = (recurrent if len(recurrent) == 1 else []) + [last] * (layers[last]["type"] == "dense")
    return ["" if place in bare else f"layer{place + 1}." for place in range(len(layers))]


def directions(layer, prefix):
    """Each direction's prefix, weights and initial states."""
    if "backward" not in layer:
        return [(prefix, layer["weights"], layer.get("initial", {}))]
    return [
        (f"{prefix}forward.", layer["weights"], layer.get("initial", {})),
        (f"{prefix}backward.", layer["backward"], layer.get("backward_initial", {})),
    ]


def _mapped(function, value):
    return Vector(_mapped(function, each) for each in value) if isinstance(value, list) else function(value)


def _flat(value):
    return [entry for inner in value for entry in _flat(inner)] if isinstance(value, list) else [value]


class _Run:
    """One forward pass. What flows between layers maps each step to a vector; a lone vector's step is None."""

    def __init__(self, problem, number):
        self.problem, self.number = problem, number
        self.values, self.weights = {}, {}
        flow = dict(enumerate(problem["x"], 1))
        if problem["layers"][0]["type"] != "embedding":
            flow = {step: self.array(row) for step, row in flow.items()}
        self.encoded, self.last_states = [], {}  # of the latest recurrent layer, for a decoder
        for layer, prefix in zip(problem["layers"], prefixes(problem["layers"]), strict=True):
            flow = self.through(layer, prefix, flow)
        self.output = flow

    def array(self, value):
        return _mapped(lambda entry: self.number(float(entry)), value)

    def weights_of(self, prefix, table):
        weights = Weights({name: self.array(value) for name, value in table.items()})
        self.weights |= {prefix + name: value for name, value in weights.items()}
        return weights

    def let(self, prefix, step, name, value, activation=None):
        key = prefix + name + (f"({step})" if step else "")
        # A copy, so that in x̃ = x the gradient of x̃ leaves out the other uses of x.
        value = value * 1
        if activation:
            self.values[f"net({key})"] = value
            value = activation(value)
        self.values[key] = value
        return value

    def through(self, layer, prefix, flow):
        let = partial(self.let, prefix)
        if layer["type"] == "dropout":
            return flow
        if layer["type"] == "decoder":
            return self.decoded(layer, prefix)
        if layer["type"] == "repeat-vector":
            return dict.fromkeys(range(1, layer["times"] + 1), flow[None])
        if layer["type"] == "embedding":
            w = self.weights_of(prefix, layer["weights"])
            return {step: let(step, "e", w.E[word]) for step, word in flow.items()}
        if layer["type"] == "dense":
            w, activation = self.weights_of(prefix, layer["weights"]), ACTIVATIONS[layer.get("activation", "linear")]
            return {step: let(step, "output", w.Why @ x + w.by, activation) for step, x in flow.items()}
        ahead, *others = (self.direction(layer, *each, flow) for each in directions(layer, prefix))
        if not others:
            return ahead if layer.get("return_sequences") else {None: ahead[len(flow)]}
        behind, merge = others[0], MERGES[layer.get("merge", "concat")]
        if layer.get("return_sequences"):
            return {step: let(step, "h", merge(ahead[step], behind[step])) for step in flow}
        return {None: let(None, "h", merge(ahead[len(flow)], behind[1]))}

    def direction(self, layer, prefix, table, initial, flow):
        cell = CELLS[layer["type"]["name"] if isinstance(layer["type"], dict) else layer["type"]]
        options = {"reset_after": self.problem.get("framework", "textbook") != "textbook"} | layer
        w = self.weights_of(prefix, table)
        n = max(map(len, table.values()))
        lengths = {"h": layer.get("proj_size") or n, "C": n, "d": len(flow[1])}
        states = {name: self.array(initial.get(name, [0] * length)) for name, length in lengths.items()}

        def let(step, name, *equation):
            states[name] = self.let(prefix, step, name, *equation)
            return states[name]

        outputs = {}
        for step in sorted(flow, reverse=prefix.endswith("backward.")):
            cell(w, flow[step], dict(states), partial(let, step), options)
            outputs[step] = states["h"]
        self.encoded, self.last_states = list(outputs.values()), states
        return outputs

    def context(self, kind, w, s, step):
        """The encoder's states, each weighted by how it scores against s."""

        def score(h):
            if kind == "additive":
                return reduce(add, w.va * tanh(w.Wa @ s + w.Ua @ h))
            return reduce(add, s * (w.Wa @ h if kind == "general" else h))

        alpha = self.let("", step, "alpha", softmax(self.let("", step, "score", Vector(map(score, self.encoded)))))
        weighted = (h * weight for h, weight in zip(self.encoded, alpha, strict=True))
        return self.let("", step, "context", reduce(add, weighted))

    def decoded(self, layer, prefix):
        """The outputs of a decoder that follows a recurrent layer of its own cell, read forwards."""
        w, kind = self.weights_of(prefix, layer["weights"]), layer.get("attention")
        attend = layer.get("attend", "before") if kind else None
        reads = layer.get("reads", "both" if attend == "before" else "output")
        states, outputs = dict(self.last_states), {}
        y = self.array(layer.get("initial", {}).get("output", [0] * len(w.by)))

        def let(step, name, *equation):
            states[name] = self.let(*(("", step, "s") if name == "h" else (prefix, step, name)), *equation)
            return states[name]

        for step in range(1, layer["steps"] + 1):
            c = self.context(kind, w, states["h"], step) if attend == "before" else self.encoded[-1]
            x = {"output": y, "context": c, "both": Vector([*y, *c])}[reads]
            CELLS[layer["cell"]](w, x, dict(states), partial(let, step), {"reset_after": layer.get("reset_after")})
            s = states["h"]
            if attend == "after":
                c = self.context(kind, w, s, step)
                s = self.let("", step, "stilde", w["Wc[context]"] @ c + w["Wc[s]"] @ s, tanh)
            y = self.let("", step, "output", w.Why @ s + w.by, ACTIVATIONS[layer.get("activation", "linear")])
            outputs[step] = y
        return outputs

    def loss(self):
        rows = [self.problem["targets"]] if None in self.output else self.problem["targets"]
        losses = {}
        for (step, output), row in zip(self.output.items(), rows, strict=True):
            if self.problem.get("loss") == "cross-entropy" and ends_in_sigmoid(self.problem):
                yes, no = _each("log", output) * row, _each("log", 1 - output) * [1 - target for target in row]
                losses[step] = reduce(add, (yes + no) * -1)
            elif self.problem.get("loss") == "cross-entropy":
                losses[step] = reduce(add, _each("log", output) * row * -1)
            else:
                error = output - self.array(row)
                losses[step] = reduce(add, 0.5 * error * error)
        terms = {f"loss({step})": loss for step, loss in losses.items() if len(losses) > 1}
        return terms | {"loss": reduce(add, losses.values())}


def ends_in_sigmoid(problem):
    return [layer for layer in problem["layers"] if layer["type"] != "dropout"][-1].get("activation") == "sigmoid"


def values(problem, number=Traced, gradients=traced_gradients):
    """Every quantity but the counts, in floats, named as `solve` names it. The problem must give its weights.

    `number` makes a number from a float, and `gradients(loss, numbers)` gives a float for each.
    With `number=float` and `gradients=None` it stops at the loss.
    """
    run = _Run(problem, number)
    found = {name: value for name, value in run.values.items() if not name.startswith("net(")}
    found["output"] = run.output.get(None) or list(run.output.values())
    found |= run.loss() if "targets" in problem else {}
    floats = {name: _mapped(_float, value) for name, value in found.items()}
    if "targets" in problem and gradients:
        named = run.values | run.weights
        slopes = iter(gradients(found["loss"], _flat(list(named.values()))))
        floats |= {f"grad({name})": _mapped(lambda _: next(slopes), value) for name, value in named.items()}
        for name, weight in run.weights.items() if "learning_rate" in problem else ():
            floats[f"new({name})"] = _mapped(_float, weight) - floats[f"grad({name})"] * problem["learning_rate"]
    return floats


def difference(first, second):
    """The largest gap between two entries; infinite if the shapes differ or an entry is not a number."""
    if isinstance(first, list) and isinstance(second, list):
        return max(map(difference, first, second)) if len(first) == len(second) else math.inf
    if isinstance(first, list) or isinstance(second, list) or math.isnan(first - second):
        return math.inf
    return abs(first - second)


def disagreements(solved, expected, tolerance=1e-9):
    """Name → (solved, expected) for each quantity that differs, or that only one of them has."""
    wrong = {}
    for name in solved | expected:
        if name in solved and name in expected:
            agrees = difference(solved[name], expected[name]) <= tolerance
        elif name in solved:
            agrees = name.endswith("parameters") or name.partition("(")[0] in ("y", "class")
        else:
            agrees = _may_be_left_out(name, solved, expected)
        if not agrees:
            wrong[name] = (solved.get(name), expected.get(name))
    return wrong


def _may_be_left_out(name, solved, expected):
    """A solution skips the δ of a value that never reaches the loss, and may go straight to the output's net."""
    if not name.startswith("grad("):
        return False
    inner = name.removeprefix("grad(")[:-1]
    if inner.startswith("output") and f"grad(net({inner}))" in solved:
        return True
    is_weight = inner not in expected and not inner.startswith("net(")
    return not is_weight and not any(_flat(expected[name]))
