"""The words that may stand around an answer, and those that stop it from being one."""

import re


def _any_of(words: str) -> str:
    return rf"(?<![^\W\d_])(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})(?![^\W\d_])"


# With one of these, the text no longer commits to a single answer.
DOUBT = re.compile(
    _any_of(
        "or either maybe perhaps possibly probably unless except not never neither nor non wrong incorrect "
        r"no(?!\.?\s+of) between than least most over under above below instead versus vs isnt dont cannot "
        "atau ataupun mungkin kayaknya barangkali kecuali selain bukan tidak tak nggak gak enggak salah keliru "
        "antara lebih kurang minimal maksimal"
    )
    + r"|n't|[?±≠¬≤≥]|!=|\+/-|=/=",
    re.IGNORECASE,
)
ROUGHLY = re.compile(r"kurang\s+lebih|lebih\s+kurang|kira-kira", re.IGNORECASE)

# These do the work of an equals sign.
EQUALS = re.compile(
    _any_of("is are equals has have gives adalah ialah yaitu yakni memiliki terdapat menjadi") + r"|sama\s+dengan|→",
    re.IGNORECASE,
)

_FILLER = _any_of(
    "the my an answer ans final result value total totals sum so thus hence therefore about around approx "
    "approximately roughly exactly it it's its there in all of to equal number i think got get choose pick option "
    "choice letter order shape trainable learnable parameter parameters param params weights biases "
    "unit units neuron neurons timestep timesteps "
    "steps feature features output outputs classes set sets weight year line rounded vector matrix "
    "jawab jawaban jawabannya jwb hasil hasilnya nilai nilainya jadi maka sehingga sekitar ada sebanyak sebesar saya "
    "jumlah jumlahnya totalnya parameternya buah bobot fitur kelas tahun baris ke dibulatkan pilih pilihan opsi urutan "
    "urutannya ukuran ukurannya berukuran vektor matriks akhir"
)
LEADING_FILLER = re.compile(rf"(?:{_FILLER}(?:-(?<=ke-)|[\s,]*|\.\s+))+", re.IGNORECASE)
TRAILING_FILLER = re.compile(rf"(?:\s*{_FILLER}){{1,6}}$", re.IGNORECASE)
CONCLUSION = re.compile(
    _any_of("total so thus hence therefore answer jadi maka sehingga jawaban totalnya"), re.IGNORECASE
)
BECAUSE = re.compile(_any_of("because since karena sebab"), re.IGNORECASE)
AND_THEN = re.compile(
    _any_of("and then next finally first last dan lalu kemudian terus selanjutnya terakhir"), re.IGNORECASE
)
# A number in a closing remark that is not another answer: a size in memory, or the decimals kept.
ASIDE = re.compile(r"[\d.,]+\s*(?:[KMG]?B|d\.?p\.?|s\.?f\.?|decimals?|desimal|angka|digits?)(?![a-z])", re.IGNORECASE)

TRUE = frozenset({"true", "t", "yes", "y", "correct", "right", "benar", "b", "betul", "bener", "ya"})
FALSE = frozenset({"false", "f", "no", "incorrect", "wrong", "salah", "s", "tidak"})
BATCH = frozenset({"none", "null", "batch", "batch_size", "batchsize", "bs", "b", "?", "-1"})
