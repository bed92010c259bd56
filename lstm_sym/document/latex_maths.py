"""Turns everyday LaTeX maths into the markup of `render/maths_tree.py`: \\frac{1}{n} → ⟦frac¦1¦n⟧.

Nothing is passed through: what the tables in `latex_commands.py` and `maths_symbols.py` lack is refused by name.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import zip_longest

from lstm_sym.document import latex_commands as known
from lstm_sym.document.blocks import Maths
from lstm_sym.document.latex_tokens import END, SPACE, Token, Tokens, as_typed, character, latex_tokens
from lstm_sym.document.maths_symbols import CHARACTERS, DELIMITERS, GREEK, IN_LATEX
from lstm_sym.errors import InputError

_DEEPEST = 16
_MOST_COLUMNS = 12  # as in the LaTeX template
_LEFT, _RIGHT, _NEW_ROW = Token("command", "left"), Token("command", "right"), Token("command", "\\")
_COMMANDS = {*CHARACTERS, *known.ONE_ARGUMENT, *known.TWO_ARGUMENTS, *known.FONTS, *known.TEXTS, *known.NAMES}
_COMMANDS |= {*known.GAPS, *known.IGNORED, *known.FONT_SWITCHES, "left", "right", "sqrt", "operatorname", "not"}

# A script with no braces is all that was plainly meant: 10^12, 10^-3, W_hf. In w_1x_1 and W_hh_t, two symbols meet.
_BARE_SCRIPTS = {
    "_": r"[0-9]+|[A-Za-z][A-Za-z0-9]*?(?=[A-Za-z]_)|[A-Za-z][A-Za-z0-9]*",
    "^": r"[-−+]?(?:[0-9]+(?:\.[0-9]+)?|[A-Za-z])",
}
_TYPED_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}


def from_latex(source: str, display: bool = False) -> Maths:
    """The markup for LaTeX maths, given without its dollars. Raises InputError for what cannot be printed."""
    _reject_lost_backslashes(source)
    maths = _Reader().grid("aligned", latex_tokens(_with_typed_scripts(unicodedata.normalize("NFC", source))))
    if not re.sub(r"⟦gap:\w+⟧|⟦\w+¦|[⟧¦ ]", "", maths):
        raise InputError("there is nothing to print")
    return _command("display", maths) if display else maths


def _reject_lost_backslashes(source: str) -> None:
    """Refuses the control characters that TOML makes of \\frac, \\beta, \\times and \\nabla in double quotes."""
    for found in re.finditer(r"([\x00-\x1f\x7f])([A-Za-z]*)", source):
        letter = {"\t": "t", "\f": "f", "\b": "b", "\n": "n", "\r": "r"}.get(found[1], "")
        command = letter + found[2]
        if letter == "n":
            # A line may really start with e, i or u, if the maths is laid out in lines or has kept a backslash.
            is_laid_out = "\\" in source or source.rstrip(" \t").endswith("\n")
            is_lost = command in _COMMANDS and (len(command) > 2 or not is_laid_out)
        elif letter == "t":
            is_lost = command in _COMMANDS or not re.search(r"\n[ \t]*\Z", source[: found.start()])
        else:
            is_lost = True
        if is_lost:
            what = f"\\{command}" if letter else "a backslash"
            raise InputError(
                f"in \"double quotes\", TOML turns {what} into a control character; put the text in 'single quotes'"
            )


def _with_typed_scripts(source: str) -> str:
    """Rewrites raised and lowered characters: n² → n^{2}."""
    marks = {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿᵀ", "_": "₀₁₂₃₄₅₆₇₈₉₊₋ₜᵢⱼ"}
    for mark, characters in marks.items():
        for run in sorted(set(re.findall(f"[{characters}]+", source)), key=len, reverse=True):
            source = source.replace(run, f"{mark}{{{unicodedata.normalize('NFKC', run)}}}")
    return source.replace("′", "'").replace("’", "'")


def _command(name: str, *parts: Maths) -> Maths:
    return f"⟦{'¦'.join((name, *parts))}⟧"


def _leaf(kind: str, text: str) -> Maths:
    """One leaf. A dollar sign is spelt out, because it would end the maths in a `Text`."""
    return f"⟦{kind}:{text.replace('$', 'dollar')}⟧"


def _symbol(sign: str) -> Maths:
    if sign not in IN_LATEX:
        name = unicodedata.name(sign, f"U+{ord(sign):04X}").lower()
        shown = f"{sign} ({name})" if sign.isprintable() else name
        raise InputError(f"{shown} cannot be printed in maths; put it outside the dollars")
    return sign if sign in "+−=×" else _leaf("symbol", sign)


def _accented(accent: str, base: Maths) -> Maths:
    """Puts an accent on `base`. pdflatex stops at an accent inside another, unless both are on one letter."""
    small = "⟦(?:hat|tilde|bar|vec|dot|ddot)¦"
    is_nested = re.match(small, f"⟦{accent}¦") and re.search(small, base)
    if is_nested and not re.fullmatch(rf"{small}(\w|⟦symbol:\w⟧)⟧", base):
        raise InputError("an accent inside another can be printed only if there are two, on one letter")
    return _command(accent, base)


def _function(name: str, has_limits: bool = False) -> Maths:
    return _leaf("limit" if has_limits or name in known.NAMES_WITH_LIMITS else "function", name)


def _joined(pieces: Sequence[Maths]) -> Maths:
    """Joins pieces so that letters stay apart, as in Wx, and a function stays apart from its argument, as in log x."""
    joined = ""
    for place, piece in enumerate(pieces):
        rest = "".join(pieces[place + 1 : place + 3])
        joined += _leaf("italic", piece) if piece.isalpha() and rest[:1].isalnum() else piece
        is_function = re.match(r"(⟦\w+¦)?⟦(function|limit):", piece)
        if is_function and rest.strip() and not re.match(r" ?(⟦symbol:[(\[,)]|⟦fenced|=)", rest):
            joined += _leaf("gap", "function")
    return joined.strip()


def _words(tokens: Iterable[Token], kind: str) -> Maths:
    """The argument of \\text. Signs that LaTeX or Markdown would act on are set as symbols between the words."""
    typed = ""
    for token in tokens:
        if token.kind == "character":
            typed += token.text.replace("~", " ")
        elif token.kind == "command" and token.text in ("%", "#", "&", "_", "$", "{", "}", " "):
            typed += token.text
        else:
            raise InputError(f"{as_typed(token) or '{'} cannot be printed inside \\text; close the \\text before it")
    runs = re.findall(r"""([A-Za-z0-9À-ÖØ-öø-ÿ .,;:!?()'"/+=@-]+)|(.)""", typed)
    return "".join(_leaf(kind, words) if words else _symbol(known.TYPED.get(sign, sign)) for words, sign in runs)


def _delimiter(command: str, tokens: Tokens) -> Maths:
    """Takes the delimiter after \\left or \\right. A full stop is none."""
    token = tokens.next_visible()
    if token == character("."):
        return ""
    sign = CHARACTERS.get(token.text, "") if token.kind == "command" else token.text
    sign = {"<": "⟨", ">": "⟩"}.get(sign, sign)
    if sign not in DELIMITERS:
        raise InputError(f"\\{command} needs a bracket, a bar or a full stop after it")
    return _symbol(sign)


def _argument(name: str, tokens: Tokens) -> tuple[Token, ...]:
    """Takes the tokens of one argument: a group's, or else a single one, as in \\frac12."""
    token = tokens.next_visible()
    if token in (END, character("^"), character("_")):
        raise InputError(f"{name} lacks an argument")
    if token.kind == "command" and (token.text in known.FONTS or token.text in known.TEXTS):  # h_\text{in}
        return token, tokens.next_visible()
    return token.inside if token.kind == "group" else (token,)


def _script(mark: str, tokens: Tokens) -> tuple[Token, ...]:
    """Takes the tokens of the script after a _ or ^. Round brackets group it as braces do: h_(t-1)."""
    tokens.skip_spaces()
    if tokens.take(r"\("):
        return tokens.until(character("("), character(")"))
    if tokens.take(r"\["):
        return character("["), *tokens.until(character("["), character("]")), character("]")
    if bare := tokens.take(_BARE_SCRIPTS[mark]):
        return bare
    if tokens.peek().kind == "command" and tokens.peek().text in known.TWO_ARGUMENTS:  # x^\frac{1}{2}
        return tokens.popleft(), tokens.next_visible(), tokens.next_visible()
    return _argument(mark, tokens)


def _rows(source: Iterable[Token]) -> list[list[list[Token]]]:
    """Splits tokens into rows at each \\\\, and those into cells at each &."""
    tokens = Tokens(source)
    rows: list[list[list[Token]]] = [[[]]]
    while tokens:
        token = tokens.popleft()
        if token == _NEW_ROW:
            tokens.take(r"\[[0-9.]+ ?(?:pt|mm|em|ex)\]")
            rows.append([[]])
        elif token == character("&"):
            rows[-1].append([])
        else:
            rows[-1][-1].append(token)
    if len(rows) > 1 and rows[-1] in ([[]], [[SPACE]]):
        rows.pop()
    return rows


@dataclass(frozen=True)
class _Reader:
    """Reads tokens in one font, at one depth."""

    font: str = ""
    depth: int = 0

    def read(self, source: Iterable[Token]) -> Maths:
        """The markup for a run of tokens."""
        if self.depth > _DEEPEST:
            raise InputError("it is nested too deeply")
        reader, tokens = replace(self, depth=self.depth + 1), Tokens(source)
        pieces: list[Maths] = []
        while tokens:
            token = tokens.peek()
            if token.kind == "command" and token.text in known.FONT_SWITCHES:
                reader = replace(reader, font=known.FONT_SWITCHES[tokens.popleft().text])
            elif token.kind == "character" and token.text in "_^'":
                while pieces and not pieces[-1].strip():
                    pieces.pop()
                pieces.append(reader._scripted(pieces.pop() if pieces else "", tokens))
            elif token.kind == "character" and token.text in _TYPED_ACCENTS and pieces:
                pieces.append(_accented(_TYPED_ACCENTS[tokens.popleft().text], pieces.pop()))
            else:
                pieces.append(reader._next(tokens))
        return _joined(pieces)

    def grid(self, layout: str, tokens: Iterable[Token]) -> Maths:
        """The markup for rows and columns. A single line needs no aligning."""
        rows = [[self.read(cell) for cell in row] for row in _rows(tokens)]
        columns = max(map(len, rows))
        if layout == "aligned" and len(rows) == 1:
            if columns > 1:
                raise InputError(r"& parts the columns of a matrix or of several lines; for the sign, type \&")
            return rows[0][0]
        if columns > _MOST_COLUMNS:
            raise InputError(f"a matrix may have at most {_MOST_COLUMNS} columns")
        if layout == "aligned" and columns == 1:
            rows, columns = [["", *row] for row in rows], 2
        padded = ([cell for cell, _ in zip_longest(row, range(columns), fillvalue="")] for row in rows)
        return _command(layout, *(_command("row", *row) for row in padded))

    def _scripted(self, base: Maths, tokens: Tokens) -> Maths:
        """Gives `base` the subscript, superscript and primes that come next."""
        scripts: dict[str, Maths] = {}
        primes = ""
        while taken := tokens.take(r" ?[_^']"):
            mark = taken[-1].text
            if mark == "'":
                primes += _symbol("′")
            elif mark in scripts:
                raise InputError(f"one symbol has {mark} twice; use braces, as in x{mark}{{a{mark}b}}")
            else:
                scripts[mark] = self.read(_script(mark, tokens))
        below, above = scripts.get("_", ""), primes + scripts.get("^", "")
        has_limits = re.fullmatch(r"⟦limit:\w+⟧|⟦symbol:[∑∏⋃⋂]⟧", base)
        if below and above:
            return _command("fromto" if has_limits else "subsup", base, below, above)
        if below:
            return _command("from" if has_limits else "sub", base, below)
        return _command("sup", base, above) if above else base

    def _next(self, tokens: Tokens) -> Maths:
        """Takes one thing that could carry a script."""
        if number := "".join(each.text for each in tokens.take(r"[0-9]+(?:\.[0-9]+)?")):
            is_bold = self.font in ("bold", "bolditalic", "blackboard")  # LaTeX has no blackboard digits
            return _leaf("bold", number) if is_bold else number
        if self.font == "upright" and (word := tokens.take("[A-Za-z]+")):
            return _leaf("words", "".join(each.text for each in word))
        if not self.font and (name := tokens.take(f"(?:{'|'.join(known.NAMES)})(?![A-Za-z])")):
            return _function("".join(each.text for each in name))
        if tokens.peek().kind == "character" and (letters := tokens.take("[A-Za-z]+(?=[A-Za-z])")):
            # Taken at once, so that the end of "basin" is not a sine. The last letter may carry a script.
            return self._letters("".join(each.text for each in letters))
        token = tokens.popleft()
        if token.kind == "group":
            if token.inside == (character(","),):  # the decimal comma of 0{,}5
                return _leaf("words", ",")
            return _command("group", self.read(token.inside))
        if token.kind == "environment":
            return self._environment(token)
        if token.kind == "command":
            return self._command(token.text, tokens)
        return self._character(token.text, tokens)

    def _letters(self, letters: str) -> Maths:
        if self.font in ("blackboard", "script") and not letters.isupper():
            raise InputError(f"\\mathbb and \\mathcal have only capital letters, not {letters}")
        if self.font:
            return _leaf(self.font, letters)
        return letters if len(letters) == 1 else _leaf("italic", letters)

    def _sign(self, sign: str) -> Maths:
        if sign in GREEK and self.font in ("bold", "bolditalic"):
            return _leaf("boldgreek", sign)
        return _symbol(sign)

    def _character(self, typed: str, tokens: Tokens) -> Maths:
        if typed == " ":
            return typed
        if typed == "~":
            return _leaf("gap", "thick")
        if typed == "√":
            return _command("sqrt", self.read(_script("^", tokens)))
        letter, *accents = list(unicodedata.normalize("NFD", typed))
        if letter.isascii() and letter.isalpha():
            if not accents:
                return self._letters(letter)
            if len(accents) == 1 and accents[0] in _TYPED_ACCENTS:  # ŷ
                return _command(_TYPED_ACCENTS[accents[0]], self._letters(letter))
        if typed in "ℝℕℤℚℂ":
            return _leaf("blackboard", unicodedata.normalize("NFKC", typed))
        return self._sign(known.TYPED.get(typed, typed))

    def _command(self, name: str, tokens: Tokens) -> Maths:
        def argument() -> tuple[Token, ...]:
            return _argument(f"\\{name}", tokens)

        if name in CHARACTERS:
            return self._sign(CHARACTERS[name])
        if name in known.NAMES:
            return _function(name)
        if name in known.GAPS:
            return _leaf("gap", known.GAPS[name])
        if name in known.IGNORED:
            return ""
        if name in known.ONE_ARGUMENT:
            return _accented(known.ONE_ARGUMENT[name], self.read(argument()))
        if name in known.TWO_ARGUMENTS:
            return _command(known.TWO_ARGUMENTS[name], self.read(argument()), self.read(argument()))
        if name in known.FONTS:
            return _command("group", replace(self, font=known.FONTS[name]).read(argument()))
        if name in known.TEXTS:
            return _command("group", _words(argument(), known.TEXTS[name]))
        if name == "sqrt":
            if tokens.take(r" ?\["):
                degree = self.read(tokens.until(character("["), character("]")))
                return _command("root", degree, self.read(argument()))
            return _command("sqrt", self.read(argument()))
        if name == "left":
            left, inside = _delimiter("left", tokens), self.read(tokens.until(_LEFT, _RIGHT))
            return _command("fenced", left, inside, _delimiter("right", tokens))
        if name == "operatorname":
            has_limits = bool(tokens.take(r"\*"))
            word = "".join(as_typed(token) or "{" for token in argument()).replace("\\,", "").replace(" ", "")
            if not re.fullmatch("[A-Za-z0-9]+", word):
                raise InputError("\\operatorname takes only letters and digits")
            return _function(word, has_limits)
        if name == "not":
            negated = {"=": "≠", "\\in": "∉"}.get(as_typed(tokens.next_visible()))
            if not negated:
                raise InputError("\\not is read only before = and \\in")
            return _symbol(negated)
        raise _refusal(name)

    def _environment(self, token: Token) -> Maths:
        name, tokens = token.text.removesuffix("*"), Tokens(token.inside)
        if name not in known.ENVIRONMENTS:
            raise InputError(f"\\begin{{{token.text}}} is not read; choose from {', '.join(known.ENVIRONMENTS)}")
        layout, left, right = known.ENVIRONMENTS[name]
        if name == "array":
            columns = "".join(as_typed(each) or "{" for each in _argument("\\begin{array}", tokens))
            if not re.fullmatch("[lcr ]+", columns):
                raise InputError(f"the columns of an array may be l, c or r, not {columns}")
            if columns.startswith("l"):
                layout = "cases"
        grid = self.grid(layout, tokens)
        if not left:
            return _command("group", grid)
        return _command("fenced", _symbol(left), grid, _symbol(right) if right else "")


def _refusal(name: str) -> InputError:
    """The error for a command that cannot be printed where it stands."""
    if name == "right":
        return InputError("\\right needs its \\left")
    if name == "\\":
        return InputError("\\\\ starts a new row, so it cannot stand inside braces or between \\left and \\right")
    nearest = get_close_matches(name, sorted(_COMMANDS - {name}), n=1, cutoff=0.75)
    hint = f" Did you mean \\{nearest[0]}?" if nearest else ""
    return InputError(f"\\{name} is not among the LaTeX that can be printed in every format (docs/own-text.md).{hint}")
