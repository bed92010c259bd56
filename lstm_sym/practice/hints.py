"""Hints in steps: the formula, the numbers put in, the result. They are cut from the exercise's own working."""

from lstm_sym.answers.kinds import kind_of
from lstm_sym.answers.numbers import Numeric
from lstm_sym.derivation.count import layer_quantity
from lstm_sym.document.blocks import Block, Chains, Maths, Paragraph, Text
from lstm_sym.document.maths import in_prose
from lstm_sym.document.messages import Messages
from lstm_sym.document.worked_count import count_chain
from lstm_sym.exercises.counting import counts_of
from lstm_sym.exercises.model import Exercise, Part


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
    chains = [chain for block in exercise.solution if isinstance(block, Chains) for chain in block.chains]
    names = [in_prose(chain[0]) for chain in chains]
    if part.accept and part.prompt in names:
        end, asked = names.index(part.prompt), {each.prompt for each in exercise.parts}
        return chains[max((place + 1 for place in range(end) if names[place] in asked), default=0) : end + 1]
    if part.accept:
        return chains[-1:]
    if not isinstance(kind_of(part), Numeric):
        return []
    for number, count in enumerate(counts_of(exercise.problem) if exercise.problem and part.quantity else (), 1):
        if part.quantity == layer_quantity(number):
            return [count_chain(count.formula(), count.sizes)]
    return [chain for chain in chains if chain[-1] == str(part.answer) and len(chain) > 2][:1]


def _nudges(exercise: Exercise, part: Part, say: Messages) -> list[Text]:
    if hints := kind_of(part).hints(say):
        return hints
    is_general = exercise.form in ("write", "in-n") or (
        exercise.topic in ("keras", "shapes") and exercise.form != "keras"
    )
    return [exercise.why] if is_general and exercise.why else []
