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
    """A part's hints in order, each as a list of blocks. The last one gives the answer away."""
    answer = say("key.answer", answer=kind_of(part).show_key(say))
    result = Paragraph(f"{answer} {part.why}" if part.why else answer)
    chains = _working(exercise, part)
    hints: list[list[Block]] = []
    if not chains:
        hints += [[Paragraph(text)] for text in _hints_in_words(exercise, part, say)]
        return [*hints, [result]]
    # A chain is name = formula = numbers put in = … = result. A short one has fewer stages before its result.
    for stage in (1, 2)[: len(chains[-1]) - 2]:
        hints.append([Chains([[chain[0], chain[min(stage, len(chain) - 1)]] for chain in chains])])
    return [*hints, [Chains(chains), result]]


def _working(exercise: Exercise, part: Part) -> list[list[Maths]]:
    """The lines that lead to this part from the parts before it."""
    if part.working or not (exercise.problem and part.quantity):
        return part.working
    counts = counts_of(read_problem_file(exercise.problem))
    for number, count in enumerate(counts, 1):
        if part.quantity == layer_quantity(number):
            return [count_chain(count.formula(), count.sizes)]
    return [total_chain(counts)]


def _hints_in_words(exercise: Exercise, part: Part, say: Messages) -> list[Text]:
    if hints := kind_of(part).hints(say):
        return hints
    form = next(each for each in topic_named(exercise.topic).forms if each.name == exercise.form)
    return [exercise.why] if form.why_is_a_hint and exercise.why else []
