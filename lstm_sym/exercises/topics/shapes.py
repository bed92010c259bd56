"""Shapes of weights, states and layer outputs."""

from collections.abc import Sequence

from lstm_sym.algebra.nodes import var
from lstm_sym.derivation.count import DENSE_LETTERS
from lstm_sym.document.blocks import Block, Code, Paragraph, Text, plain
from lstm_sym.document.maths import at_step, symbol
from lstm_sym.document.worked_count import shape_text
from lstm_sym.exercises.counting import counts_of, described
from lstm_sym.exercises.forms import EASY, HARD, MEDIUM, Draw, Form, Topic
from lstm_sym.exercises.model import Exercise, Part, WrongAnswer
from lstm_sym.exercises.snippets import keras_source
from lstm_sym.exercises.tasks import TEXT_TASKS, Task, draw_task, recurrent, stack, text_network
from lstm_sym.networks.cell import build_cell
from lstm_sym.networks.network import dense_cell
from lstm_sym.networks.sizing import Weight


def _shape_part(task: Task, prompt: Text, letters: Sequence[str]) -> Part:
    answer = [task.sizes[letter] for letter in letters]
    mistakes = [WrongAnswer("transposed-shape", answer[::-1])] if answer != answer[::-1] else []
    return Part(
        kind="shape", prompt=prompt, answer=answer, points=1, mistakes=mistakes, why=f"$({', '.join(letters)})$"
    )


def _weight_part(task: Task, weight: Weight, is_output: bool = False) -> Part:
    letters = [DENSE_LETTERS[letter] for letter in weight.shape] if is_output else weight.shape
    return _shape_part(task, f"${symbol(var(weight.name))}$", letters)


def _one_of_each_shape(draw: Draw) -> list[Weight]:
    by_shape = {weight.shape: weight for weight in draw.plan.shuffled(draw.general.weights)}
    return [weight for weight in draw.general.weights if weight in by_shape.values()]


def _plain_network(draw: Draw) -> Task:
    task = draw_task(draw)
    draw.require(task.features != task.units or not draw.cell.depends_on("m == n"))
    return task


def _about_one_layer(draw: Draw, task: Task, intro: Text, parts: list[Part]) -> Exercise:
    return Exercise(
        minutes=2,
        problem=task.problem([recurrent(draw, task.units)]),
        statement=[Paragraph(intro), Paragraph(draw.say("shapes.convention"))],
        parts=parts,
        why=draw.say("shapes.why-weights", **task.sizes),
    )


def of_weights(draw: Draw) -> Exercise:
    task = _plain_network(draw)
    parts = [_weight_part(task, weight) for weight in _one_of_each_shape(draw)]
    if draw.level > EASY:
        parts += [_weight_part(task, weight, True) for weight in dense_cell("linear", True, False).weights]
    intro = draw.say(
        "shapes.network" if draw.level == EASY else "shapes.for-task", title=draw.title, task=task.text, **task.sizes
    )
    return _about_one_layer(draw, task, intro, parts)


def of_states(draw: Draw) -> Exercise:
    task, cell = _plain_network(draw), draw.general
    names = dict.fromkeys([draw.plan.pick(cell.names), *cell.states])
    parts = [
        _shape_part(task, f"${at_step('x')}$", ["m"]),
        *(_shape_part(task, f"${at_step(name)}$", [cell.lengths[name]]) for name in names),
        _shape_part(task, "$y$", ["k"]),
    ]
    intro = draw.say(
        "shapes.network" if draw.level == EASY else "shapes.for-task", title=draw.title, task=task.text, **task.sizes
    )
    return _about_one_layer(draw, task, intro, parts)


def from_known_shapes(draw: Draw) -> Exercise:
    """Two shapes are given, and the others follow."""
    say, task = draw.say, _plain_network(draw)
    known = next(weight for weight in draw.general.weights if weight.shape == ("n", "m"))
    asked = [weight for weight in _one_of_each_shape(draw) if weight.shape != known.shape]
    parts = [_shape_part(task, f"${at_step('x')}$", ["m"]), *(_weight_part(task, weight) for weight in asked)]
    parts.append(_weight_part(task, dense_cell("linear", True, False).weights[0], True))
    shapes = {"weight": shape_text((task.units, task.features)), "output": shape_text((task.outputs,))}
    return _about_one_layer(
        draw, task, say("shapes.known", title=draw.title, name=symbol(var(known.name)), **shapes), parts
    )


def of_layer_outputs(draw: Draw) -> Exercise:
    say = draw.say
    task = draw_task(draw, TEXT_TASKS) if draw.level == HARD else draw_task(draw)
    single = [recurrent(draw, task.units, return_sequences=draw.plan.flip())]
    in_code = "keras" in draw.cell.classes
    problem = task.problem(
        [single, stack(draw, task), text_network(draw, task)][draw.level], "keras" if in_code else "textbook"
    )
    layers = [count.layer for count in counts_of(problem)]
    parts = []
    for number, layer in enumerate(layers, 1):
        shape = list(layer.output_shape)
        other = [None, layer.width] if layer.returns_sequence else [None, task.timesteps, layer.width]
        mistakes = [WrongAnswer("wrong-time-axis", other)]
        mistakes += [WrongAnswer("undoubled-width", [*shape[:-1], layer.units])] * layer.doubles_width
        prompt = say("shapes.ask-layer", number=number, title=plain(layer.title))
        parts.append(Part(kind="shape", prompt=prompt, answer=shape, points=1, mistakes=mistakes))
    intro = "shapes.reads-words" if draw.level == HARD else "shapes.reads"
    shown: list[Block] = [Paragraph(say(intro, **task.sizes)), described(layers, say)]
    if in_code:
        shown = [Paragraph(say("parameters.this-model")), Code(keras_source(problem))]
    return Exercise(
        minutes=2,
        problem=problem,
        statement=[*shown, Paragraph(say("shapes.batch"))],
        parts=parts,
        why=say("shapes.why-outputs"),
    )


def of_keras_arrays(draw: Draw) -> Exercise:
    """Keras keeps all the weight sets side by side, transposed."""
    say, task = draw.say, _plain_network(draw)
    problem = task.problem([recurrent(draw, task.units)], "keras")
    sets = sum(weight.shape == ("n", "m") for weight in draw.general.weights)
    wide = sets * task.units
    arrays = {"kernel": [task.features, wide], "recurrent_kernel": [task.units, wide]}
    parts = [Part(kind="shape", prompt=f"`{name}`", answer=shape, points=1) for name, shape in arrays.items()]
    parts.append(Part(kind="shape", prompt=say("shapes.dense-kernel"), answer=[task.units, task.outputs], points=1))
    return Exercise(
        minutes=3,
        problem=problem,
        statement=[Paragraph(say("shapes.keras-arrays")), Code(keras_source(problem))],
        parts=parts,
        why=say("shapes.why-keras", sets=sets, wide=wide, **task.sizes),
    )


TOPIC = Topic(
    "shapes",
    [
        Form("weights", of_weights, [EASY, MEDIUM]),
        Form("states", of_states, [EASY, MEDIUM]),
        Form("outputs", of_layer_outputs),
        Form(
            "known",
            from_known_shapes,
            [MEDIUM, HARD],
            lambda cell: ("n", "m") in [each.shape for each in build_cell(cell).weights],
        ),
        Form("keras", of_keras_arrays, [HARD], lambda cell: "keras" in cell.classes),
    ],
)
