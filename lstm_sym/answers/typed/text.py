"""Bringing the many ways to type one thing down to one: Unicode, LaTeX and pasted program output."""

import re
import unicodedata


class Unreadable(Exception):
    """Its argument is a key under `unreadable` in the catalogues."""


_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ", "0123456789-+T")
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣", "-")
    | dict.fromkeys("×✕✖⨯·⋅∙•∗⊙", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("≈≃≅~", "=")
    | dict.fromkeys("→⇒⟶➔➜", "→")
    | dict.fromkeys("‘’′", "'")
    | dict.fromkeys('\u200b\u200c\u200d\u200e\u200f\u2060\ufeff$`"“”', "")
    | {"\r": "\n", "⟨": "[", "⟩": "]", "⊤": "T", "、": ",", "∴": "so "}
)
_COMMANDS = {"times": "*", "cdot": "*", "odot": "*", "div": "/", "approx": "=", "top": "T", "sigma": "σ", "quad": " "}
_COMMANDS |= {"to": "→", "rightarrow": "→", "Rightarrow": "→", "pm": "±", "neq": "≠", "ne": "≠", "qquad": " "}
_COMMANDS |= {"lt": "<", "le": "<", "leq": "<", "gt": ">", "ge": ">", "geq": ">", "neg": "¬"}
_COMMANDS |= dict.fromkeys(("left", "right", "displaystyle", "big", "Big"), "")

_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_LATEX = [
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in (
        (r"\\begin\{(?:[bpB]?matrix|array\}\{[lcr]+)\}", "["),
        (r"\\end\{(?:[bpB]?matrix|array)\}", "]"),
        (r"\\\\", ";"),
        (r"&", " "),
        (r"\\\[(?!.*\\\])", "["),  # with no \] to close it, this is Markdown's escape
        (r"\\[()\[\]!]", ""),
        (r"\\[,;: ]", " "),
        (r"\\(?=[-%{}_*#.])", ""),
        (r"\\(?:hat|tilde)\b\s*(?:\{(\w)\}|(\w))", "\\1\\2\N{COMBINING CIRCUMFLEX ACCENT}"),
        (rf"\\(?:text|textbf|mathrm|mathbf|mathbb|boxed|hat|tilde|operatorname|ensuremath)\s*{_BRACED}", r"\1"),
        (rf"\\[dt]?frac\s*{_BRACED}\s*{_BRACED}", r"((\1)/(\2))"),
    )
]
_PASTED_ARGUMENT = re.compile(r",\s*(?:grad_fn=<\w+>|(?:dtype|device|requires_grad)=[\w.:']+|shape=\([\d, ]*\))")
_PASTED_CALL = re.compile(
    r"\b(?:(?:np|numpy|torch|tf)\.)?(?:tensor|array|matrix|float(?:32|64)|int(?:32|64)|Size|TensorShape)\(",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"<tf\.Tensor:[^<>]*numpy=([^<>]*)>|(?:^|(?<==)|(?<== ))<([^<>]+,[^<>,]+)>$")
_BOLD = re.compile(r"(?<!\S)\*\*(?=\S)(.+?)\*\*(?![\w(])")
_RAISED_POINT = re.compile(r"(?<![\w.,])0·(?=[0-9]{2,}(?![.,]?[0-9]))")  # 0·73 is no product
_SPACES = re.compile(r"\s{2,}")
_CUT_SHORT = re.compile(r"(?<=[0-9][.,][0-9])([0-9]*)\.\.\.")


def _widest(spaces: re.Match[str]) -> str:
    return "\n" if "\n" in spaces[0] else "\t" if "\t" in spaces[0] else " "


def cleaned(typed: str) -> str:
    text = _BOLD.sub(r"\1", typed) if "**" in typed else typed
    if not text.isascii():
        text = _RAISED_POINT.sub("0.", text)
        # Before NFKC, which would turn n² into n2.
        text = re.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ]+", lambda raised: f"^{raised[0].translate(_RAISED)} ", text)
        text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", "+", text))
    text = text.translate(_SIGNS).replace("{,}", ",").replace("->", "→").replace("=>", "→")
    if "{[}" in text:
        text = text.replace("{[}", "[").replace("{]}", "]")
    if "\\" in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
        text = re.sub(r"\\([A-Za-z]+)", lambda command: _COMMANDS.get(command[1], f" {command[1]}"), text)
    if "(" in text:
        text = _PASTED_CALL.sub("(", _PASTED_ARGUMENT.sub("", text))
    if "<" in text:
        text = _WRAPPED.sub(r"(\1\2)", text)
    if "..." in text:
        text = _CUT_SHORT.sub(r"\1", text)
    # Later patterns would backtrack over a long run of spaces. The apostrophe is a spreadsheet's.
    return _SPACES.sub(_widest, text).strip().strip("'").strip()
