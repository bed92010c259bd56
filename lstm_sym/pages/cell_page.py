"""The page that `derive` writes."""

from lstm_sym.algebra.nodes import Multiplication, added
from lstm_sym.derivation.count import joint_formula, joint_sizes
from lstm_sym.derivation.general import GeneralCell
from lstm_sym.document.blocks import Block, Bullets, Chains, Document, Heading, Paragraph, Table, Text, plain
from lstm_sym.document.cell_equations import equation_chains, group_reasons, listed_values, variant_notes
from lstm_sym.document.diagrams.cell import cell_figures
from lstm_sym.document.diagrams.timeline import YEARS, timeline_figure
from lstm_sym.document.diagrams.unfolded import MOST_TIMESTEPS, unfolded_figure
from lstm_sym.document.maths import write_count
from lstm_sym.document.messages import Messages
from lstm_sym.document.shown_weights import shown_weights
from lstm_sym.document.worked_count import count_chain, sizes_text
from lstm_sym.networks.cell import Cell


def cell_page(general: GeneralCell, say: Messages) -> Document:
    """A cell's equations, diagram, weights, count and gradients."""
    say = say.about_output(general.cell.output)
    cell, declaration = general.cell, general.cell.declaration
    blocks: list[Block] = [
        Heading(say("cell.equations")),
        equation_chains(cell.equations, say),
        *variant_notes(declaration, cell, say, general.reset_after),
        Paragraph(say.notation_note(), small=True),
        Paragraph(_meanings(cell, say)),
        *cell_figures(declaration, say),
        unfolded_figure(cell, MOST_TIMESTEPS, say),
    ]
    if declaration.source:
        blocks.append(Paragraph(say(f"cell.source.{declaration.source}"), small=True))
    blocks += [
        Heading(say("cell.weights")),
        _weight_table(cell, say),
        Heading(say("cell.count")),
        *_count(general, say),
    ]
    backward = [
        [say.maths.symbol(target, relative=True), say.maths.write(expression, relative=True)]
        for target, expression in general.backward()
    ]
    gradients = [
        [say.maths.symbol(target), f"Σ_t {say.maths.write(term, relative=True)}"]
        for target, term in general.gradients()
    ]
    blocks += [
        Heading(say("cell.backward")),
        Paragraph(say("solution.deltas") + " " + say("cell.backward-note")),
        Chains(backward),
        Paragraph(say("cell.gradients")),
        Chains(gradients),
    ]
    if declaration.source in YEARS:
        entry = {"name": say(f"history.name.{declaration.source}"), "added": say(f"history.added.{declaration.source}")}
        blocks += [
            Heading(say("topic.history")),
            Paragraph(say("history.entry", year=YEARS[declaration.source], **entry)),
        ]
        blocks.append(timeline_figure(say))
    return say.document(plain(declaration.title), blocks)


def _meanings(cell: Cell, say: Messages) -> Text:
    """Says what each of the cell's values is for, and which of them pass to the next timestep."""
    roles = cell.declaration.roles
    named = [f"${say.maths.at_step(name)}$: {say(f'role.{roles[name]}')}" for name in cell.names if name in roles]
    sentences = []
    if named:
        sentences.append(f"{'; '.join(named)}.")
    if cell.states:
        sentences.append(say("cell.carried", states=listed_values(cell.states, say)))
    return " ".join(sentences)


def _weight_table(cell: Cell, say: Messages) -> Table:
    weights, rows = shown_weights(cell, say.maths), []
    for owner in dict.fromkeys(weight.owner for weight in weights):
        own = [weight for weight in weights if weight.owner == owner]
        axes = [say.maths.shape(weight.lengths({})) for weight in own]
        sizes = [Multiplication(*lengths) if len(lengths) > 1 else lengths[0] for lengths in axes]
        shapes = (
            f"${say.maths.write(each.symbol)}$ (${write_count(size)}$)" for each, size in zip(own, sizes, strict=True)
        )
        rows.append([f"${say.maths.at_step(owner)}$", ", ".join(shapes), f"${write_count(added(sizes))}$"])
    return Table("lll", say.entry("cell.weight-columns"), rows)


def _count(general: GeneralCell, say: Messages) -> list[Block]:
    count, counts = general.counts[0], general.counts
    rule = say(f"count.rule.{general.framework}")
    if count.layer.paired_biases:
        rule += " " + say("count.paired")
    sizes = joint_sizes(counts)
    return [
        Paragraph(rule),
        Bullets(group_reasons(count, say)),
        Chains([["P", write_count(count.formula()), write_count(general.expanded())]]),
        Paragraph(say("cell.example", sizes=sizes_text(sizes))),
        Chains([count_chain(joint_formula(counts), sizes)]),
    ]
