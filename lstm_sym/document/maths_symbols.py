"""The symbols that a lecturer's maths may hold: each one's character, and its command in LaTeX."""

import unicodedata


def _table(pairs: str) -> dict[str, str]:
    """Reads "alpha α beta β" as {"alpha": "α", "beta": "β"}."""
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# Where two commands give one character, the first is the one that is printed.
_LETTERS = _table("""
    alpha α  beta β  gamma γ  delta δ  epsilon ϵ  varepsilon ε  zeta ζ  eta η  theta θ  vartheta ϑ  iota ι  kappa κ
    lambda λ  mu μ  nu ν  xi ξ  pi π  rho ρ  varrho ϱ  sigma σ  varsigma ς  tau τ  upsilon υ  phi ϕ  varphi φ  chi χ
    psi ψ  omega ω  Gamma Γ  Delta Δ  Theta Θ  Lambda Λ  Xi Ξ  Pi Π  Sigma Σ  Upsilon Υ  Phi Φ  Psi Ψ  Omega Ω  ell ℓ
""")
_ORDINARY = _table("""
    partial ∂  nabla ∇  infty ∞  top ⊤  intercal ⊤  bot ⊥  prime ′  emptyset ∅  varnothing ∅  forall ∀  exists ∃
    neg ¬  lnot ¬  ldots …  dots …  dotsc …  cdots ⋯  dotsb ⋯  vdots ⋮  ddots ⋱  angle ∠  square □  Box □
    vert |  lvert |  rvert |  Vert ‖  lVert ‖  rVert ‖  | ‖  % %  # #  & &  _ _  $ $
""")
_BRACKETS = _table("""
    lbrack [  rbrack ]  lbrace {  rbrace }  { {  } }  langle ⟨  rangle ⟩  lfloor ⌊  rfloor ⌋  lceil ⌈  rceil ⌉
""")
_OPERATIONS = _table("""
    cdot ⋅  times ×  div ÷  pm ±  mp ∓  ast ∗  star ⋆  circ ∘  bullet ∙  odot ⊙  oplus ⊕  otimes ⊗  ominus ⊖
    oslash ⊘  cup ∪  cap ∩  setminus ∖  wedge ∧  land ∧  vee ∨  lor ∨  dagger †  sum ∑  prod ∏  int ∫
    bigcup ⋃  bigcap ⋂
""")
_RELATIONS = _table("""
    lt <  gt >  leq ≤  le ≤  leqslant ≤  geq ≥  ge ≥  geqslant ≥  neq ≠  ne ≠  ll ≪  gg ≫  approx ≈  sim ∼  simeq ≃
    cong ≅  equiv ≡  propto ∝  triangleq ≜  in ∈  notin ∉  ni ∋  subset ⊂  subseteq ⊆  supset ⊃  supseteq ⊇  mid ∣
    parallel ∥  perp ⟂  rightarrow →  to →  leftarrow ←  gets ←  leftrightarrow ↔  Rightarrow ⇒  Leftarrow ⇐
    Leftrightarrow ⇔  Longrightarrow ⟹  implies ⟹  Longleftrightarrow ⟺  iff ⟺  longrightarrow ⟶  longleftarrow ⟵
    mapsto ↦  uparrow ↑  downarrow ↓  therefore ∴
""")

CHARACTERS = _LETTERS | _ORDINARY | _BRACKETS | _OPERATIONS | _RELATIONS  # by command, without its backslash
# How LaTeX writes each character: {"α": r"\alpha", "(": "(", …}.
IN_LATEX = (
    {character: f"\\{command}" for command, character in reversed(CHARACTERS.items())}
    | {sign: sign for sign in "()+=,.;:!?/@"}
    | {"−": "-"}
)
GREEK = frozenset(_LETTERS.values()) - {"ℓ"}
ORDINARY = frozenset([*_LETTERS.values(), *_ORDINARY.values(), *"./!?@"])  # set with no space round them
DELIMITERS = frozenset([*_BRACKETS.values(), *"()|‖"])  # what may follow \left and \right

# Functions that LaTeX has a command for. Those `WITH_LIMITS` have their subscript below them in a display.
WITH_LIMITS = frozenset(["max", "min", "lim", "sup", "inf", "det", "gcd", "Pr"])
FUNCTIONS = WITH_LIMITS | {"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "exp", "log"}
FUNCTIONS |= {"ln", "lg", "arg", "dim", "deg", "ker", "arcsin", "arccos", "arctan"}

_UNICODE_FONTS = {
    "bold": "BOLD",
    "bolditalic": "BOLD ITALIC",
    "blackboard": "DOUBLE-STRUCK",
    "script": "SCRIPT",
    "sans": "SANS-SERIF",
    "mono": "MONOSPACE",
}


def in_font(letters: str, font: str) -> str:
    """The Unicode characters for `letters` in a font, where there are any: R in blackboard is ℝ."""
    return "".join(_letter_in_font(letter, _UNICODE_FONTS[font]) for letter in letters)


def _letter_in_font(letter: str, font: str) -> str:
    name = " ".join(
        word for word in unicodedata.name(letter, "").split() if word not in ("LATIN", "GREEK", "LETTER", "LUNATE")
    )
    for candidate in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter
