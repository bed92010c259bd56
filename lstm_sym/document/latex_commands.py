"""The LaTeX commands and environments that are read, other than symbols, each with its name in our maths markup."""

from lstm_sym.document.maths_symbols import FUNCTIONS, WITH_LIMITS

ONE_ARGUMENT = {
    **{name: name for name in ("hat", "tilde", "bar", "vec", "dot", "ddot", "overline", "underline")},
    **{"widehat": "hat", "widetilde": "tilde", "overrightarrow": "forward", "overleftarrow": "backward"},
}
TWO_ARGUMENTS = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "frac"),
    **{"binom": "binom", "overset": "overset", "stackrel": "overset", "underset": "underset"},
}
FONTS = {
    **{"mathbf": "bold", "boldsymbol": "bolditalic", "bm": "bolditalic", "mathbb": "blackboard", "mathcal": "script"},
    **{"mathrm": "upright", "mathit": "", "mathsf": "sans", "mathtt": "mono"},
}
FONT_SWITCHES = {"bf": "bold", "rm": "upright", "it": "", "cal": "script"}  # {\bf x}
TEXTS = {
    **dict.fromkeys(("text", "textrm", "textnormal", "mbox"), "words"),
    **{"textbf": "bold", "textit": "slanted", "texttt": "mono", "textsf": "sans"},
}
GAPS = {
    **dict.fromkeys((",", "thinspace"), "thin"),
    **dict.fromkeys((":", ";", ">", " ", "enspace"), "thick"),
    **{"quad": "quad", "qquad": "qquad"},
}
# These only adjust sizes and spaces, which each format settles for itself.
IGNORED = {"!", "displaystyle", "textstyle", "limits", "nolimits", "nonumber", "notag", "middle"}
IGNORED |= {size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}

NAMES_WITH_LIMITS = WITH_LIMITS | {"argmax", "argmin"}
# Upright even when typed with no backslash.
NAMES = FUNCTIONS | NAMES_WITH_LIMITS | {"softmax", "sigmoid", "ReLU", "relu", "diag", "sign", "sgn", "net", "clip"}

# Each environment's layout, and the delimiters on its left and right.
ENVIRONMENTS = {
    "matrix": ("matrix", "", ""),
    "smallmatrix": ("matrix", "", ""),
    "array": ("matrix", "", ""),
    "bmatrix": ("matrix", "[", "]"),
    "pmatrix": ("matrix", "(", ")"),
    "Bmatrix": ("matrix", "{", "}"),
    "vmatrix": ("matrix", "|", "|"),
    "Vmatrix": ("matrix", "‖", "‖"),
    "cases": ("cases", "{", ""),
    **dict.fromkeys(("aligned", "align", "split", "gathered", "gather", "equation"), ("aligned", "", "")),
}
# Other ways to type a symbol.
TYPED = {"-": "−", "–": "−", "*": "∗", "·": "⋅", "Σ": "∑", "µ": "μ", "∆": "Δ"}
