"""Hints in steps: the formula, the numbers put in, the result."""

from lstm_sym.answers.kinds import kind_of
from lstm_sym.derivation.count import layer_quantity
from lstm_sym.document.blocks import Block, Chains, Maths, Paragraph, Text
from lstm_sym.document.messages import Messages
from lstm_sym.document.worked_count import count_chain, total_chain
from lstm_sym.exercises.counting import counts_of
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.exercises.topics import topic_named
from lstm_sym.networks.problem import read_problem_file


def hints_for(exercise: Exercise, part: Part, say: Messages) -> list[list[Block]]:
    """The last one gives the answer away."""
    result: Block = Paragraph(" ".join(filter(None, [say("key.answer", answer=kind_of(part).show_key(say)), part.why])))
    chains = _working(exercise, part)
    steps: list[list[Block]] = []
    if not chains:
        steps += [[Paragraph(nudge)] for nudge in _nudges(exercise, part, say)]
        return [*steps, [result]]
    for stage in (1, 2)[: len(chains[-1]) - 2]:
        steps.append([Chains([[chain[0], chain[min(stage, len(chain) - 1)]] for chain in chains])])
    return [*steps, [Chains(chains), result]]


def _working(exercise: Exercise, part: Part) -> list[list[Maths]]:
    """The lines that lead to this part from the parts before it."""
    if part.working or not (exercise.problem and part.quantity):
        return part.working
    counts = counts_of(read_problem_file(exercise.problem))
    for number, count in enumerate(counts, 1):
        if part.quantity == layer_quantity(number):
            return [count_chain(count.formula(), count.sizes)]
    return [total_chain(counts)]


def _nudges(exercise: Exercise, part: Part, say: Messages) -> list[Text]:
    if hints := kind_of(part).hints(say):
        return hints
    form = next(each for each in topic_named(exercise.topic).forms if each.name == exercise.form)
    return [exercise.why] if form.why_is_a_hint and exercise.why else []
