"""Mistakes in counting. Each is an id and a rewrite of the layers' counts.

To add one, list it in RULES and give it a sentence under `mistake` in each catalogue.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from lstm_sym.derivation.count import Counts, Group, LayerCount

Rule = Callable[[Counts], Counts]


def _in_layers(change: Callable[[LayerCount], LayerCount], kinds: tuple[str, ...] = ("recurrent", "decoder")) -> Rule:
    """A rule that applies `change` to each layer of these kinds."""
    return lambda counts: [change(count) if count.layer.kind in kinds else count for count in counts]


def _in_groups(change: Callable[[Group], Group], kinds: tuple[str, ...] = ("recurrent", "decoder")) -> Rule:
    """A rule that applies `change` to each group with matrices, in layers of these kinds."""

    def changed(count: LayerCount) -> LayerCount:
        return replace(count, groups=tuple(change(group) if group.columns else group for group in count.groups))

    return _in_layers(changed, kinds)


def _in_output_layer(rule: Rule) -> Rule:
    """A rule that applies `rule` to only the last of several layers."""
    return lambda counts: [*counts[:-1], *rule(counts[-1:])] if len(counts) > 1 else counts


def _no_bias(group: Group) -> Group:
    """(m+n+1) → (m+n)"""
    return replace(group, biases=0)


def _recurrent_as_vector(group: Group) -> Group:
    """(m+n+1) → (m+1+1)"""
    if "m" not in group.columns:
        return group
    return replace(group, columns=tuple("m" if letter == "m" else "1" for letter in group.columns))


def _missing_set(group: Group) -> Group:
    """×4 → ×3"""
    return replace(group, owners=group.owners[1:]) if len(group.owners) > 2 else group


def _other_bias_rule(group: Group) -> Group:
    """(m+n+1) ↔ (m+n+2)"""
    return group if group.rows == "k" else replace(group, biases={1: 2, 2: 1}.get(group.biases, group.biases))


def _undoubled_width(counts: Counts) -> Counts:
    """After a bidirectional layer, 2n → n"""
    result, halved = [], False
    for count in counts:
        layer = count.layer
        result.append(replace(count, layer=replace(layer, inputs=layer.inputs // 2)) if halved else count)
        halved = layer.doubles_width or (halved and not count.groups)
    return result


def _decoder_as_wide_as_encoder(counts: Counts) -> Counts:
    """The decoder's m → the encoder's m"""
    inputs = counts[0].layer.inputs
    return [
        replace(count, layer=replace(count.layer, inputs=inputs)) if count.layer.decoding else count for count in counts
    ]


def _decoder_reads_the_state(count: LayerCount) -> LayerCount:
    """The decoder's m → n"""
    return replace(count, layer=replace(count.layer, inputs=count.layer.units))


def _counted_context(count: LayerCount) -> LayerCount:
    """An n×n matrix for the context, which has none"""
    decoding = count.layer.decoding
    has_context = decoding is not None and (decoding.attention is not None or decoding.reads != "output")
    return replace(count, groups=(*count.groups, Group(("n",), 0, ("context",), "n"))) if has_context else count


RULES: tuple[tuple[str, Rule], ...] = (
    ("no-bias", _in_groups(_no_bias)),
    ("missing-set", _in_groups(_missing_set)),
    ("undoubled-width", _undoubled_width),
    ("one-direction", _in_layers(lambda count: replace(count, directions=1))),
    ("no-output-layer", _in_output_layer(_in_layers(lambda count: replace(count, groups=()), ("dense",)))),
    ("no-output-bias", _in_output_layer(_in_groups(_no_bias, ("dense",)))),
    ("times-timesteps", _in_layers(lambda count: replace(count, per_timestep=True))),
    ("recurrent-as-vector", _in_groups(_recurrent_as_vector)),
    ("one-set", _in_groups(lambda group: replace(group, owners=group.owners[:1]))),
    ("decoder-input", _decoder_as_wide_as_encoder),
    ("decoder-input", _in_layers(_decoder_reads_the_state, ("decoder",))),
    ("context-parameters", _in_layers(_counted_context, ("decoder",))),
    ("other-bias-rule", _in_groups(_other_bias_rule)),
    ("no-bias", _in_groups(_no_bias, ("recurrent", "decoder", "dense", "conv1d", "conv2d"))),
)


def mistaken_counts(counts: Counts) -> Iterator[tuple[str, Counts]]:
    """The counts as each mistake would have them, where it changes anything."""
    for mistake, rule in RULES:
        wrong = rule(counts)
        if wrong != counts:
            yield mistake, wrong
