"""A decoder, declared as one cell: a recurrent cell's equations, with those of attention and of the output layer.

M has the encoder's outputs h(1), h(2), … as its columns, so that one equation scores them all.
"""

from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from lstm_sym.algebra.arranging import Joined
from lstm_sym.algebra.arrays import vector
from lstm_sym.algebra.functions import Softmax, Tanh
from lstm_sym.algebra.nodes import Addition, MatrixProduct, Node, Transposed, Var, num, placeholder, var
from lstm_sym.errors import InputError
from lstm_sym.networks.cell import Cell, activated
from lstm_sym.networks.network import ATTENTION_WEIGHTS, DECODER_NAMES, Decoding, Score
from lstm_sym.networks.sizing import Weight
from lstm_sym.steps.step import Equation

MEMORY, LAST_OUTPUT = var("M"), placeholder("last")
_STATE, _CONTEXT, _INPUT = var("s", 0), var("context", 0), var("x", 0)


def _square(name: str, owner: str) -> Weight:
    return Weight(name, "matrix", ("n", "n"), owner, None)


_SCORE_WEIGHTS = {
    "dot": (),
    "general": (_square("Wa", "score"),),
    "additive": (_square("Wa", "u"), _square("Ua", "u"), Weight("va", "scale", ("n",), "score", None)),
}


def _attention(score: Score, query: Var, encoder_steps: int) -> list[Equation]:
    """From the decoder's state `query` to the context."""
    scores, weights, hidden = var("score", 0), var("alpha", 0), var("u", 0)
    if score == "dot":  # sᵀ·h(j)
        scoring = [Equation(scores, MatrixProduct(Transposed(MEMORY), query))]
    elif score == "general":  # sᵀ·Wa·h(j)
        scoring = [Equation(scores, MatrixProduct(Transposed(MEMORY), MatrixProduct(Transposed(var("Wa")), query)))]
    else:  # vaᵀ·tanh(Wa·s + Ua·h(j)); a row of ones repeats Wa·s for each j
        ones = Transposed(num(vector([Decimal(1)] * encoder_steps)))
        repeated = MatrixProduct(MatrixProduct(var("Wa"), query), ones)
        scoring = [
            Equation(hidden, Tanh(Addition(repeated, MatrixProduct(var("Ua"), MEMORY)))),
            Equation(scores, MatrixProduct(Transposed(hidden), var("va"))),
        ]
    return [*scoring, Equation(weights, Softmax(scores)), Equation(_CONTEXT, MatrixProduct(MEMORY, weights))]


@lru_cache(maxsize=256)
def decoder_cell(cell: Cell, decoding: Decoding, activation: str, units: int, encoder_steps: int) -> Cell:
    """`cell` with its output called s, between what makes its input and what predicts from it."""
    own_names = {*cell.names, *(weight.name for weight in cell.weights)} - {cell.output}
    if clash := own_names & {*DECODER_NAMES, *ATTENTION_WEIGHTS}:
        raise InputError(f"a decoder needs the name {min(clash)} for itself, and {cell.declaration.title} uses it")
    before: list[Equation] = []
    after: list[Equation] = []
    weights = [*cell.weights, *_SCORE_WEIGHTS.get(decoding.attention or "", ())]
    predicts_from = _STATE
    if decoding.attention is None:
        before = [] if decoding.reads == "output" else [Equation(_CONTEXT, LAST_OUTPUT)]
    elif decoding.attend == "before":
        before = _attention(decoding.attention, var("s", -1), encoder_steps)
    else:
        predicts_from = var("stilde", 0)
        blocks = {"Wc[context]": _CONTEXT, "Wc[s]": _STATE}
        mixed = Tanh(Addition(*(MatrixProduct(var(name), value) for name, value in blocks.items())))
        after = [*_attention(decoding.attention, _STATE, encoder_steps), Equation(predicts_from, mixed)]
        weights += [_square(name, "stilde") for name in blocks]
    reads: Node = {"output": var("output", -1), "context": _CONTEXT, "both": _INPUT}[decoding.reads]
    if decoding.reads == "both":
        before.append(Equation(_INPUT, Joined(var("output", -1), _CONTEXT), lengths=(decoding.outputs, units)))
    net = Addition(MatrixProduct(var("Why"), predicts_from), var("by"))
    after.append(Equation(var("output", 0), activated(activation, net)))
    weights += [Weight("Why", "matrix", ("k", "n"), "output", None), Weight("by", "bias", ("k",), "output", None)]

    renamed = {var(cell.output, step).key: var("s", step) for step in (0, -1)}
    recurrent = [
        replace(
            each,
            target=renamed.get(each.target.key, each.target),
            expression=each.expression.substituted(renamed | {_INPUT.key: reads}),
        )
        for each in cell.equations
    ]
    return replace(
        cell,
        declaration=replace(cell.declaration, title=f"{cell.declaration.title} Decoder"),
        equations=(*before, *recurrent, *after),
        weights=tuple(weights),
        lengths={**cell.lengths, "s": "n", "output": "k"},
        output="output",
    )


def added_equations(cell: Cell) -> list[Equation]:
    """A decoder's equations that are not its recurrent cell's, and that a page can print."""
    return [each for each in cell.equations if not each.text and each.expression != LAST_OUTPUT]
