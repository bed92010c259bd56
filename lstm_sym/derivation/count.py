"""The parameter count: the sum of the weights' shapes, grouped as the course writes it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod

from sympy.polys.rings import PolyElement

from lstm_sym.algebra.formulas import SIZES, polynomial_of
from lstm_sym.algebra.nodes import Multiplication, Node, added, num, var
from lstm_sym.networks.cell import Cell
from lstm_sym.networks.network import Layer, Network

# A dense layer reads the n values of the layer before it and gives k.
DENSE_LETTERS = {"m": "n", "n": "k"}
_LETTERS = {"dense": DENSE_LETTERS, "embedding": {"m": "V", "n": "d"}}
# A convolution has f filters, each with a kernel of area a for each of c channels.
_LETTERS |= {kind: {"m": "c", "n": "f", "p": "a"} for kind in ("conv1d", "conv2d")}


@dataclass(frozen=True)
class Group:
    """Weight sets that are alike, as in (m+n+1)×4×n."""

    columns: tuple[str, ...]  # of each matrix; empty for plain vectors, such as peepholes
    biases: int
    owners: tuple[str, ...]  # the gates and other values that have one such set each
    rows: str  # the letter for the number of rows

    def formula(self, letters: Mapping[str, str]) -> Node:
        """The group's parameter count, such as (m+n+1)×4×n. `letters` renames the sizes."""
        per_unit: list[Node] = [_length(each, letters) for each in self.columns]
        if self.biases:
            per_unit.append(num(self.biases))
        rows: Node = var(letters.get(self.rows, self.rows))
        units = Multiplication(num(len(self.owners)), rows) if len(self.owners) > 1 else rows
        return Multiplication(added(per_unit), units) if self.columns or self.biases > 1 else units


def _length(written: str, letters: Mapping[str, str]) -> Node:
    """ "m" → m, "pm" → p×m, "1" → 1"""
    factors: list[Node] = [num(1) if letter == "1" else var(letters.get(letter, letter)) for letter in written]
    return Multiplication(*factors) if len(factors) > 1 else factors[0]


def _layer_formula(groups: Sequence[Group], directions: int, per_timestep: bool, letters: Mapping[str, str]) -> Node:
    formula = added([group.formula(letters) for group in groups])
    if directions > 1:
        formula = Multiplication(num(directions), formula)
    return Multiplication(formula, var("T")) if per_timestep else formula


@lru_cache(maxsize=1024)
def count_polynomial(groups: tuple[Group, ...], directions: int = 1, per_timestep: bool = False) -> PolyElement:
    """A layer's count in m, n, p, k and T. Its total is this with numbers for them."""
    return polynomial_of(_layer_formula(groups, directions, per_timestep, {}))


@lru_cache(maxsize=16_384)
def count_at(polynomial: PolyElement, m: int, n: int, p: int = 0, k: int = 0, timesteps: int = 1) -> int:
    """Evaluates a `count_polynomial` at these sizes."""
    values = {"m": m, "n": n, "p": p, "k": k, "T": timesteps}
    return int(polynomial.subs([(SIZES[letter], value) for letter, value in values.items()]).const())


@lru_cache(maxsize=512)
def weight_groups(cell: Cell, paired_biases: bool = False) -> tuple[Group, ...]:
    """The cell's weights, with like sets together. With `paired_biases`, a set stores two where it uses one.

    A decoder's output layer, whose rows are k, never does.
    """
    alike: dict[tuple[tuple[str, ...], int, str], list[str]] = {}
    for owner, rows in dict.fromkeys((weight.owner, weight.shape[0]) for weight in cell.weights):
        own = [weight for weight in cell.weights if (weight.owner, weight.shape[0]) == (owner, rows)]
        columns = tuple(sorted(weight.shape[1] for weight in own if weight.kind == "matrix"))
        biases = Counter(weight.kind for weight in own)["bias"]
        if columns or biases:
            stored = max(biases, 2) if biases and paired_biases and rows != "k" else biases
            alike.setdefault((columns, stored, rows), []).append(owner)
    for weight in cell.weights:
        if weight.kind == "scale":
            alike.setdefault(((), 0, weight.shape[0]), []).append(weight.name)
    groups = tuple(
        Group(columns=columns, biases=biases, owners=tuple(owners), rows=rows)
        for (columns, biases, rows), owners in alike.items()
    )
    _prove_equal_to_the_shapes(groups, cell, paired_biases)
    return groups


def _prove_equal_to_the_shapes(groups: tuple[Group, ...], cell: Cell, paired_biases: bool) -> None:
    """Raises AssertionError unless the grouped formula is, for all sizes, the sum of the weights' entries."""
    shapes = [weight.shape for weight in cell.weights]
    if paired_biases:
        biases = Counter((weight.owner, weight.shape) for weight in cell.weights if weight.kind == "bias")
        shapes += [shape for (_, shape), count in biases.items() if count == 1 and shape != ("k",)]
    entries = sum(prod(SIZES[letter] for letter in "".join(shape)) for shape in shapes)
    if entries != count_polynomial(groups):
        raise AssertionError(f"the formula of {cell.declaration.name} is not {entries}")


@dataclass(frozen=True)
class LayerCount:
    """One layer's parameter count, as a formula and as a number."""

    layer: Layer
    groups: tuple[Group, ...]
    directions: int = 1
    per_timestep: bool = False  # only ever set by a mistake

    @property
    def letters(self) -> Mapping[str, str]:
        """What this kind of layer calls its m and n."""
        return _LETTERS.get(self.layer.kind, {})

    @property
    def sizes(self) -> dict[str, int]:
        """The value of each letter in `formula`."""
        sizes = {self.letters.get(letter, letter): size for letter, size in self.layer.sizes.items() if size}
        if self.per_timestep:
            sizes["T"] = self.layer.timesteps or 1
        return sizes

    @cached_property
    def total(self) -> int:
        layer, polynomial = self.layer, count_polynomial(self.groups, self.directions, self.per_timestep)
        timesteps = (layer.timesteps or 1) if self.per_timestep else 1
        return count_at(polynomial, **layer.sizes, timesteps=timesteps)

    def formula(self, letters: Mapping[str, str] | None = None) -> Node:
        """The count as it is printed, by default in this kind of layer's own letters."""
        return _layer_formula(
            self.groups, self.directions, self.per_timestep, self.letters if letters is None else letters
        )


Counts = Sequence[LayerCount]


def count_layer(layer: Layer) -> LayerCount:
    groups = weight_groups(layer.cell, layer.paired_biases) if layer.cell else ()
    return LayerCount(layer, groups, directions=2 if layer.bidirectional else 1)


def count_layers(network: Network) -> list[LayerCount]:
    return [count_layer(layer) for layer in network.layers]


def total(counts: Counts) -> int:
    return sum(count.total for count in counts)


def count_quantities(counts: Counts) -> dict[str, int]:
    """The counts by the names that `solve` gives them."""
    layers = {layer_quantity(number): count.total for number, count in enumerate(counts, 1)}
    return {"parameters": total(counts)} | layers


def layer_quantity(number: int) -> str:
    """The name that `solve` gives to the count of the layer with this number."""
    return f"layer{number}.parameters"


def shares_letters(counts: Counts) -> bool:
    """Whether one m, n and k describe the whole network, so that one formula can."""
    layers = [count.layer for count in counts if count.groups]
    kinds = [layer.kind for layer in layers]
    return len(kinds) == 1 or (kinds == ["recurrent", "dense"] and layers[1].inputs == layers[0].units)


def joint_formula(counts: Counts) -> Node:
    """One formula for layers that share their letters: (m+n+1)×4×n + (n+1)×k."""
    terms: list[Node] = []
    for count in counts:
        is_plain = count.directions == 1 and not count.per_timestep
        terms += [group.formula(count.letters) for group in count.groups] if is_plain else [count.formula()]
    return added(terms)


def joint_sizes(counts: Counts) -> dict[str, int]:
    """The value of each letter in `joint_formula`."""
    return {letter: size for count in counts if count.groups for letter, size in count.sizes.items()}


def chained_formulas(counts: Counts) -> tuple[list[Node], dict[str, int]]:
    """Each layer's formula, with its inputs written as what the layer before passes on, and each letter's value.

    Layers of one kind and size share a letter, and others are numbered: (m+n+1)×4×n, (n+n2+1)×4×n2, (n2+1)×k.
    """
    sizes: dict[str, int] = {}

    def letter_for(usual: str, size: int, number: int) -> Node:
        letter = usual if sizes.setdefault(usual, size) == size else f"{usual}{number}"
        sizes[letter] = size
        return var(letter)

    formulas = []
    widths: dict[int, Node] = {}  # what the layer before passes on, by its length
    for number, count in enumerate(counts, 1):
        layer = count.layer
        if layer.decoding:
            n, k = letter_for("n", layer.units, number), letter_for("k", layer.width, number)
            reads = {"output": k, "context": n, "both": added([k, n])}[layer.decoding.reads]
            formulas.append(count.formula({}).substituted({"m": reads, "n": n, "k": k}))
            widths = {layer.width: k}
            continue
        first_input = "m" if layer.kind == "dense" else count.letters.get("m", "m")
        letters = {
            "m": widths[layer.inputs] if layer.inputs in widths else letter_for(first_input, layer.inputs, number)
        }
        if layer.cell:
            letters["n"] = letter_for(count.letters.get("n", "n"), layer.units, number)
            if layer.sizes["p"]:
                letters["p"] = letter_for(count.letters.get("p", "p"), layer.sizes["p"], number)
            one_way = letters["p" if layer.projection else "n"]
            # One direction's length is listed too, for the mistake of not doubling it.
            widths = {layer.width: Multiplication(num(2), one_way), layer.projection or layer.units: one_way}
        formulas.append(count.formula({}).substituted(letters))
    return formulas, sizes
