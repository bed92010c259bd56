"""Counting the multiplications and additions of a forward pass."""

from collections.abc import Mapping, Sequence
from typing import Literal

import sympy
from msgspec.structs import replace
from sympy.polys.rings import PolyElement

from lstm_sym.algebra.lowering import multiplied_out
from lstm_sym.algebra.nodes import Addition, Multiplication, Node, num, var
from lstm_sym.derivation.count import DENSE_LETTERS, count_at
from lstm_sym.derivation.operations import operations_by_equation, operations_per_step
from lstm_sym.document.blocks import Block, Chains, Paragraph, Table, Text, plain
from lstm_sym.document.maths import write_count
from lstm_sym.document.messages import Messages
from lstm_sym.document.worked_count import count_chain, sizes_text
from lstm_sym.exercises.forms import EASY, HARD, Draw
from lstm_sym.exercises.model import Exercise, Follows, Part, WrongAnswer
from lstm_sym.exercises.tasks import Task, draw_task
from lstm_sym.networks.cell import Cell, Declaration, build_cell
from lstm_sym.networks.network import dense_cell

Kind = Literal["multiplications", "additions"]
_LETTER = {"multiplications": "M", "additions": "A"}


def in_one_network(draw: Draw) -> Exercise:
    """Asks for one timestep's count, then the whole pass's. An easy one leaves out the additions."""
    say, task = draw.say, draw_task(draw)
    cell = _cell_for(draw.cell, task)
    kinds: list[Kind] = ["multiplications"] if draw.level == EASY else ["multiplications", "additions"]
    parts: list[Part] = []
    for kind in kinds:
        parts.append(_timestep_part(say, task, cell, kind))
        parts.append(_network_part(say, task, parts, kind))
    return Exercise(
        minutes=1 + 2 * len(kinds),
        statement=[Paragraph(say("operations.network", title=draw.title, **task.sizes)), _counting_rule([cell], say)],
        parts=parts,
        solution=[
            *_by_equation(cell, task, kinds, say),
            Paragraph(say("operations.whole-pass", **task.sizes)),
            Chains([chain for part in parts for chain in part.working]),
        ],
        why=say("operations.why"),
    )


def across_cells(draw: Draw, declarations: Sequence[Declaration]) -> Exercise:
    """Asks for each cell's multiplications at one size, and when hard for its additions too.

    No difference is asked for: between an LSTM, a GRU and a Simple RNN, it is usually the third one's count.
    """
    say, task = draw.say, draw_task(draw)
    cells = [_cell_for(each, task) for each in declarations]
    kinds: list[Kind] = ["multiplications", "additions"] if draw.level == HARD else ["multiplications"]
    parts: list[Part] = []
    solution: list[Block] = []
    for number, cell in enumerate(cells, 1):
        own = [_layer_part(say, task, cell, kind, number) for kind in kinds]
        parts += own
        solution += [*_by_equation(cell, task, kinds, say), Chains([chain for part in own for chain in part.working])]
    return Exercise(
        minutes=1 + 2 * len(parts),
        statement=[Paragraph(say("operations.layers", **task.sizes)), _counting_rule(cells, say)],
        parts=parts,
        solution=solution,
        why=say("operations.why-compared"),
    )


def _layer_part(say: Messages, task: Task, cell: Cell, kind: Kind, number: int) -> Part:
    """Asks for a recurrent layer's count over all the timesteps. `number` tells it from the layers beside it."""
    once, steps = _timestep_part(say, task, cell, kind), task.timesteps
    wrong = {each.mistake: steps * each.answer for each in once.mistakes} | {"one-timestep": once.answer}
    formula = Multiplication(var("T"), _formula(_polynomial(cell, kind)))
    part = _count_part(
        say(f"operations.ask-layer-{kind}", title=plain(cell.declaration.title)), steps * once.answer, wrong, points=2
    )
    return replace(part, working=[count_chain(formula, task.sizes, f"{_LETTER[kind]}_{number}")])


def _counting_rule(cells: Sequence[Cell], say: Messages) -> Paragraph:
    """Says what counts as an operation, and which equations a GRU has."""
    words = [say("operations.rule")]
    if any(cell.declaration.depends_on("reset_after") for cell in cells):
        words.append(say("forward.reset-before"))
    return Paragraph(" ".join(words))


def _cell_for(declaration: Declaration, task: Task) -> Cell:
    return build_cell(declaration, task.features == task.units)


def _polynomial(cell: Cell, kind: Kind) -> PolyElement:
    return getattr(operations_per_step(cell), kind)


def _formula(polynomial: PolyElement) -> Node:
    return multiplied_out(sympy.Poly(polynomial.as_expr(), *sympy.symbols("m n")))


def _count_part(prompt: Text, answer: int, wrong: Mapping[str, int], points: int) -> Part:
    mistakes = [WrongAnswer(mistake, count) for mistake, count in wrong.items() if count not in (answer, 0)]
    return Part(kind="integer", prompt=prompt, answer=answer, points=points, mistakes=mistakes)


def _timestep_part(say: Messages, task: Task, cell: Cell, kind: Kind) -> Part:
    if kind == "multiplications":
        mistaken = {"matrix-products-only": operations_per_step(cell).in_matrices}
    else:
        mistaken = {"no-bias": operations_per_step(cell.without_biases()).additions}
    wrong = {mistake: count_at(each, task.features, task.units) for mistake, each in mistaken.items()}
    polynomial = _polynomial(cell, kind)
    answer = count_at(polynomial, task.features, task.units)
    part = _count_part(say(f"operations.ask-step-{kind}"), answer, wrong, points=2)
    return replace(part, working=[count_chain(_formula(polynomial), task.sizes, f"{_LETTER[kind]}_1")])


def _network_part(say: Messages, task: Task, earlier: Sequence[Part], kind: Kind) -> Part:
    """Asks for T times the count in the last of the `earlier` parts, plus the dense layer's."""
    once, steps = earlier[-1].answer, task.timesteps
    dense = _polynomial(dense_cell("linear", True, False), kind)
    in_dense = count_at(dense, task.units, task.outputs)
    wrong = {
        "one-timestep": once + in_dense,
        "no-output-layer": steps * once,
        "output-every-step": steps * (once + in_dense),
    }
    renamed = _formula(dense).substituted({letter: var(name) for letter, name in DENSE_LETTERS.items()})
    formula = Addition(Multiplication(var("T"), num(once)), renamed)
    return replace(
        _count_part(say(f"operations.ask-pass-{kind}"), steps * once + in_dense, wrong, points=1),
        follows=Follows("sum", {len(earlier) - 1: steps}),
        working=[count_chain(formula, task.sizes, _LETTER[kind])],
    )


def _by_equation(cell: Cell, task: Task, kinds: Sequence[Kind], say: Messages) -> list[Block]:
    """The sizes, and a table of what each equation takes at one timestep."""
    rows = [
        [f"${say.maths.at_step(name)}$", *(f"${write_count(_formula(getattr(counts, kind)))}$" for kind in kinds)]
        for name, counts in operations_by_equation(cell).items()
    ]
    header = [say("operations.value"), *(say(f"operations.{kind}") for kind in kinds)]
    sizes = {letter: size for letter, size in task.sizes.items() if letter != "k"}
    intro = say("operations.by-equation", title=plain(cell.declaration.title), sizes=sizes_text(sizes))
    return [Paragraph(intro), Table("l" * len(header), header, rows)]
