"""The parameter count: the sum of the weights' shapes, grouped as the course writes it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from lstm_sym.algebra.nodes import Multiplication, Node, added, num, var
from lstm_sym.networks.cell import Cell
from lstm_sym.networks.network import Layer, Network

# A dense layer reads the n values of the layer before it and gives k.
DENSE_LETTERS = {"m": "n", "n": "k"}
_LETTERS = {"dense": DENSE_LETTERS, "embedding": {"m": "V", "n": "d"}}


@dataclass(frozen=True)
class Group:
    """Weight sets that are alike, as in (m+n+1)×4×n."""

    columns: tuple[str, ...]  # of each matrix; empty for plain vectors, such as peepholes
    biases: int
    owners: tuple[str, ...]
    rows: str

    def per_unit(self, letters: Mapping[str, str]) -> Node:
        terms: list[Node] = [num(1) if each == "1" else var(letters.get(each, each)) for each in self.columns]
        return added(terms + [num(self.biases)] * bool(self.biases))

    def formula(self, letters: Mapping[str, str]) -> Node:
        rows: Node = var(letters.get(self.rows, self.rows))
        units = Multiplication(num(len(self.owners)), rows) if len(self.owners) > 1 else rows
        return Multiplication(self.per_unit(letters), units) if self.columns or self.biases > 1 else units

    def total(self, sizes: Mapping[str, int]) -> int:
        per_unit = sum(sizes.get(letter, 1) for letter in self.columns) + self.biases
        return (per_unit or 1) * len(self.owners) * sizes[self.rows]


@lru_cache(maxsize=512)
def weight_groups(cell: Cell, paired_biases: bool = False) -> tuple[Group, ...]:
    alike: dict[tuple[tuple[str, ...], int, str], list[str]] = {}
    for owner, rows in dict.fromkeys((weight.owner, weight.shape[0]) for weight in cell.weights):
        own = [weight for weight in cell.weights if (weight.owner, weight.shape[0]) == (owner, rows)]
        columns = tuple(sorted(weight.shape[1] for weight in own if weight.kind == "matrix"))
        biases = Counter(weight.kind for weight in own)["bias"]
        if columns or biases:
            stored = max(biases, 2) if biases and paired_biases else biases
            alike.setdefault((columns, stored, rows), []).append(owner)
    for weight in cell.weights:
        if weight.kind == "scale":
            alike.setdefault(((), 0, weight.shape[0]), []).append(weight.name)
    return tuple(Group(columns, biases, tuple(owners), rows) for (columns, biases, rows), owners in alike.items())


@dataclass(frozen=True)
class LayerCount:
    layer: Layer
    groups: tuple[Group, ...]
    directions: int = 1
    per_timestep: bool = False  # only ever set by a mistake

    @property
    def letters(self) -> Mapping[str, str]:
        return _LETTERS.get(self.layer.kind, {})

    @property
    def sizes(self) -> dict[str, int]:
        """The value of each letter in `formula`."""
        sizes = {self.letters.get(letter, letter): size for letter, size in self.layer.sizes.items() if size}
        return sizes | ({"T": self.layer.timesteps or 1} if self.per_timestep else {})

    @property
    def total(self) -> int:
        repeats = (self.directions, (self.layer.timesteps or 1) if self.per_timestep else 1)
        return prod(repeats) * sum(group.total(self.layer.sizes) for group in self.groups)

    def formula(self) -> Node:
        formula = added([group.formula(self.letters) for group in self.groups])
        if self.directions > 1:
            formula = Multiplication(num(self.directions), formula)
        return Multiplication(formula, var("T")) if self.per_timestep else formula


Counts = Sequence[LayerCount]


def count_layer(layer: Layer) -> LayerCount:
    groups = weight_groups(layer.cell, layer.paired_biases) if layer.cell else ()
    return LayerCount(layer, groups, 2 if layer.bidirectional else 1)


def count_layers(network: Network) -> list[LayerCount]:
    return [count_layer(layer) for layer in network.layers]


def total(counts: Counts) -> int:
    return sum(count.total for count in counts)


def count_quantities(counts: Counts) -> dict[str, int]:
    layers = {layer_quantity(number): count.total for number, count in enumerate(counts, 1)}
    return {"parameters": total(counts)} | layers


def layer_quantity(number: int) -> str:
    return f"layer{number}.parameters"


def shares_letters(counts: Counts) -> bool:
    """Whether one m, n and k describe the whole network, so that one formula can."""
    layers = [count.layer for count in counts if count.groups]
    kinds = [layer.kind for layer in layers]
    return len(kinds) == 1 or (kinds == ["recurrent", "dense"] and layers[1].inputs == layers[0].units)


def joint_formula(counts: Counts) -> Node:
    """Meaningful where the layers share their letters."""
    terms: list[Node] = []
    for count in counts:
        plain = count.directions == 1 and not count.per_timestep
        terms += [group.formula(count.letters) for group in count.groups] if plain else [count.formula()]
    return added(terms)
