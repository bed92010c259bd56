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
    | {"\r": "\n", "⟨": "[", "⟩": "]", "⊤": "T", "、": ","}
)
_COMMANDS = {"times": "*", "cdot": "*", "odot": "*", "div": "/", "approx": "=", "top": "T", "sigma": "σ", "quad": " "}
_COMMANDS |= {"to": "→", "rightarrow": "→", "Rightarrow": "→", "pm": "±", "neq": "≠", "ne": "≠", "qquad": " "}
_COMMANDS |= {"lt": "<", "le": "<", "leq": "<", "gt": ">", "ge": ">", "geq": ">", "neg": "¬"}
_COMMANDS |= dict.fromkeys(("left", "right", "displaystyle", "big", "Big"), "")

_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\begin\{(?:[bpB]?matrix|array\}\{[lcr]+)\}", "["),
        (r"\\end\{(?:[bpB]?matrix|array)\}", "]"),
        (r"\\\\", ";"),
        (r"&", " "),
        (r"\\[()\[\]!]", ""),
        (r"\\[,;: ]", " "),
        (r"\\(?=[%{}])", ""),
        (rf"\\(?:text|textbf|mathrm|mathbf|boxed|hat|tilde|operatorname)\s*{_BRACED}", r"\1"),
        (rf"\\[dt]?frac\s*{_BRACED}\s*{_BRACED}", r"((\1)/(\2))"),
    )
]
_PASTED_ARGUMENT = re.compile(r",\s*(?:grad_fn=<\w+>|(?:dtype|device|requires_grad)=[\w.:']+|shape=\([\d, ]*\))")
_PASTED_CALL = re.compile(
    r"\b(?:(?:np|numpy|torch|tf)\.)?(?:tensor|array|matrix|float(?:32|64)|int(?:32|64)|Size|TensorShape)\(",
    re.IGNORECASE,
)


def cleaned(typed: str) -> str:
    text = typed
    if not text.isascii():
        # Before NFKC, which would turn n² into n2.
        text = re.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ]+", lambda raised: f"^{raised[0].translate(_RAISED)} ", text)
        text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", "+", text))
    text = text.translate(_SIGNS).replace("{,}", ",").replace("->", "→").replace("=>", "→")
    if "\\" in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
        text = re.sub(r"\\([A-Za-z]+)", lambda command: _COMMANDS.get(command[1], f" {command[1]}"), text)
    if "(" in text:
        text = _PASTED_CALL.sub("(", _PASTED_ARGUMENT.sub("", text))
    # A spreadsheet's leading apostrophe, and Markdown's bold.
    text = text.strip().strip("'").strip()
    return text[2:-2] if len(text) > 4 and text.startswith("**") and text.endswith("**") else text
