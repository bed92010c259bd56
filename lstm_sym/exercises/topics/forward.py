"""Forward propagation by hand."""

from dataclasses import replace
from decimal import Decimal

from lstm_sym.derivation.forward import Step
from lstm_sym.derivation.solution import Solved
from lstm_sym.document.blocks import Paragraph
from lstm_sym.document.diagrams.unfolded import MOST_TIMESTEPS, unfolded_figure
from lstm_sym.exercises.calculating import Asking, solved_for
from lstm_sym.exercises.forms import EASY, HARD, MEDIUM, Draw, Form, Topic, novelty_fact
from lstm_sym.exercises.model import LETTERS, Exercise, Follows, Part
from lstm_sym.exercises.numbers import Sizes, inputs, planned_sizes, trace_sizes, weighted_dense, weighted_layer
from lstm_sym.exercises.tasks import Table
from lstm_sym.networks.cell import Declaration, build_cell

# Timesteps of a many-to-one network. Only an easy one may have just one.
_MANY = ((1, 2, 3), (2, 3))


def handed_on(solved: Solved) -> list[str]:
    """Every state and every layer's output: what passes from one step to another."""

    def passes(step: Step) -> bool:
        cell = solved.problem.network.layers[step.layer - 1].cell
        return cell is not None and step.target.name in (*cell.states, cell.output)

    return [step.target.key for step in solved.plan.steps if step.stage == "forward" and passes(step)]


def _intro(draw: Draw, key: str, sizes: Sizes, **more: object) -> str:
    return draw.say(f"forward.{key}", title=draw.title, **sizes._asdict(), **more)


def _one_layer(draw: Draw, sizes: Sizes, initial: bool) -> Table:
    return {"x": inputs(draw, sizes), "layers": [weighted_layer(draw, sizes.m, sizes.n, initial)]}


def one_step(draw: Draw) -> Exercise:
    sizes, initial = trace_sizes(draw, [1]), draw.level > EASY or draw.plan.flip()
    problem = _one_layer(draw, sizes, initial)
    solved = solved_for(draw, problem)
    asking = Asking(draw, solved, [step.target.key for step in solved.plan.steps])
    return asking.exercise(
        problem, _intro(draw, "layer", sizes), draw.say("forward.why-given" if initial else "forward.why-zero")
    )


def from_gates(draw: Draw) -> Exercise:
    """The weighted sums are done: only the states are left."""
    sizes = planned_sizes(draw, [2], (2, 3), [1 + draw.level])
    # The weights are not shown, so they may be of any sign, which spreads the gates' values.
    problem = _one_layer(replace(draw, level=MEDIUM), sizes, initial=True)
    solved = solved_for(draw, problem)
    asked = handed_on(solved)
    asking = Asking(
        draw, solved, asked, [step.target.key for step in solved.plan.steps if step.target.key not in asked]
    )
    return asking.exercise(problem, _intro(draw, "gates", sizes), draw.say("forward.why-gates"))


def several_steps(draw: Draw) -> Exercise:
    sizes = trace_sizes(draw, (2, 3))
    problem = _one_layer(draw, sizes, initial=draw.level > EASY and draw.plan.flip())
    solved = solved_for(draw, problem)
    last = [step.target.key for step in solved.plan.steps if step.target.step == sizes.T]
    asking = Asking(draw, solved, [*handed_on(solved), *last])
    return asking.exercise(problem, _intro(draw, "layer", sizes), draw.say("forward.why-steps"))


def predict(draw: Draw) -> Exercise:
    sizes, outputs = trace_sizes(draw, _MANY[draw.level > EASY]), draw.plan.pick(draw.pinned.get("k", [1]))
    problem = _one_layer(draw, sizes, initial=sizes.T == 1)
    problem["layers"].append(weighted_dense(draw, sizes.n, outputs, "linear"))
    solved = solved_for(draw, problem)
    asking = Asking(draw, solved, handed_on(solved))
    exercise = asking.exercise(problem, _intro(draw, "linear", sizes, k=outputs), draw.say("forward.why-output"))
    if 1 < sizes.T <= MOST_TIMESTEPS:
        exercise.solution.insert(0, unfolded_figure(draw.general, sizes.T, draw.say))
    return exercise


def classify(draw: Draw) -> Exercise:
    say, sizes = draw.say, trace_sizes(draw, _MANY[draw.level > EASY])
    classes = max(2, draw.plan.pick(draw.pinned.get("k", (2, 3))))
    problem = _one_layer(draw, sizes, initial=sizes.T == 1)
    problem["layers"].append(weighted_dense(draw, sizes.n, classes, "softmax"))
    solved = solved_for(draw, problem)
    chances = solved.key["output"].entries
    second, best = sorted(chances)[-2:]
    draw.require(best - second >= Decimal("0.05"))
    exercise = Asking(draw, solved, handed_on(solved)).exercise(
        problem, _intro(draw, "softmax", sizes, k=classes), say("forward.why-softmax")
    )
    winner = chances.index(best)
    exercise.parts.append(
        Part(
            kind="choice",
            prompt=say("forward.ask-class"),
            answer=LETTERS[winner],
            points=1,
            options=[say("forward.class", number=number) for number in range(1, classes + 1)],
            follows=Follows("largest", {len(exercise.parts) - 1: 1}),
        )
    )
    exercise.solution.append(Paragraph(say("forward.largest", number=winner + 1)))
    return exercise


def both_ways(draw: Draw) -> Exercise:
    sizes = trace_sizes(draw, (2, 3), (1, 2), share=2)
    problem: Table = {"x": inputs(draw, sizes), "layers": [weighted_layer(draw, sizes.m, sizes.n, bidirectional=True)]}
    problem["layers"].append(weighted_dense(draw, 2 * sizes.n, 1, "linear"))
    solved = solved_for(draw, problem)
    asking = Asking(draw, solved, [key for key in handed_on(solved) if key != "h"])
    return asking.exercise(problem, _intro(draw, "bidirectional", sizes), draw.say("forward.why-bidirectional"))


def stacked(draw: Draw) -> Exercise:
    sizes = trace_sizes(draw, (2,), (1, 2), share=2)
    first = weighted_layer(draw, sizes.m, sizes.n, return_sequences=True)
    second = weighted_layer(draw, sizes.n, sizes.n, **{name: first[name] for name in first.keys() & {"reset_after"}})
    problem = {"x": inputs(draw, sizes), "layers": [first, second]}
    solved = solved_for(draw, problem)
    return Asking(draw, solved, handed_on(solved)).exercise(
        problem, _intro(draw, "stacked", sizes), draw.say("forward.why-stacked")
    )


def _has_gates(cell: Declaration) -> bool:
    return bool(build_cell(cell).gates)


TOPIC = Topic(
    "forward",
    [
        Form("one-step", one_step),
        Form("gates", from_gates, [EASY, MEDIUM], _has_gates),
        Form("steps", several_steps, [MEDIUM, HARD]),
        Form("predict", predict, prints=lambda cell: ["concept:many-to-one"]),
        Form("classify", classify, prints=lambda cell: ["concept:many-to-one"]),
        Form("bidirectional", both_ways, [HARD], prints=lambda cell: [novelty_fact("bidirectional")]),
        Form("stacked", stacked, [HARD]),
    ],
)
