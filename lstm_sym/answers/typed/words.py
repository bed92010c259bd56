"""The words that may stand around an answer, and those that stop it from being one."""

import re


def _any_of(words: str) -> str:
    return rf"(?<![^\W\d_])(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})(?![^\W\d_])"


_HEDGES = (
    "or either maybe perhaps possibly probably guess unless sometimes nope wrong incorrect "
    "atau ato ataupun mungkin kayaknya barangkali kadang salah keliru "
)
# These undo an answer even from inside its reason, where a plain "not" is innocent.
HEDGE = re.compile(_any_of(_HEDGES) + r"|\?", re.IGNORECASE)
# With one of these, the text no longer commits to a single answer.
DOUBT = re.compile(
    _any_of(
        _HEDGES + "except but not never neither nor non false "
        r"no(?!\.?\s+of) between than least most over under above below instead versus vs isnt dont cannot "
        "kecuali selain tapi tetapi bukan bukanlah bkn tidak tidaklah tdk tak nggak ngga gak ga enggak "
        "antara lebih kurang minimal maksimal"
    )
    + r"|n't|[?±≠¬≤≥]|!=|\+/-|=/=|(?<![\w)])\+-|plus\W*minus",
    re.IGNORECASE,
)
# In a label or a remark, these make the number stand for some other value.
ALTERS = re.compile(
    _any_of(
        "hundred thousands? millions? percent half twice doubled? squared negative opposite max min maximum minimum "
        "bound reversed transposed terbalik ratus ribu juta persen setengah kuadrat negatif maks maksimum batas"
    ),
    re.IGNORECASE,
)
# Harmless in working, but a remark with one of these goes on calculating.
OPERATES = re.compile(_any_of("per each times plus minus tiap setiap kali dikali tambah ditambah"), re.IGNORECASE)
MINUS = re.compile(r"\b(?:minus|negative|negatif) (?=[.,]?[0-9])", re.IGNORECASE)
ROUGHLY = re.compile(r"kurang\s+lebih|lebih\s+kurang|kira-kira", re.IGNORECASE)

# These do the work of an equals sign.
EQUALS = re.compile(
    _any_of("is are equals has have gives adalah ialah yaitu yakni memiliki terdapat menjadi") + r"|sama\s+dengan|→",
    re.IGNORECASE,
)

_FILLER = (
    "the my an answer ans final result value total totals sum so thus hence therefore about around approx "
    "approximately roughly exactly it it's its there in all of for to and equal number i think got get choose pick "
    "option choice letter order shape trainable learnable parameter parameters param params weights biases "
    "unit units neuron neurons timestep timesteps model network whole altogether overall formula this that "
    "statement steps feature features output outputs classes set sets weight year line rounded vector matrix sir "
    "bias gate gates multiplications operations gerbang perkalian operasi "
    "we i'd say would should will must be need needs contains comes just only "
    "diperoleh didapat didapatkan dihasilkan berarti hanya mempunyai punya banyak kita aku "
    "jawab jawaban jwb hasil nilai jadi maka sehingga sekitar ada sebanyak sebesar saya menurut memilih "
    "jumlah buah bobot fitur kelas tahun baris ke dibulatkan pilih pilihan opsi urutan rumus bentuk dimensi "
    "ukuran berukuran vektor matriks akhir yang dapat bisa dilatih semua seluruh pernyataan tersebut ini itu pak bu"
)
# Indonesian's -nya is "the" or "its", and goes on any of them.
FILLER = frozenset(word + ending for word in _FILLER.split() for ending in ("", "nya"))
APPROVAL = re.compile(_any_of("correct right benar betul tepat"), re.IGNORECASE)
CONCLUSION = re.compile(
    _any_of("total so thus hence therefore answer jadi maka sehingga jawaban totalnya"), re.IGNORECASE
)
BECAUSE = re.compile(_any_of("because since karena sebab"), re.IGNORECASE)
AND_THEN = re.compile(
    _any_of(r"and then next before followed\sby dan lalu kemudian terus selanjutnya sebelum") + "|&", re.IGNORECASE
)
# These say nothing new only beside the first or the last letter of an order.
ENDS = re.compile(
    r"^(?:first|pertama)\b|(?<=^[a-z] )first\b|\b(?:finally,?|lastly,?|last|terakhir)(?=[ :]*[a-z]?$)", re.IGNORECASE
)
# "Layer 1" and "with 10 units" name things; they are not the values 1 and 10.
NUMBERED = re.compile(
    r"\b(?:layer|gate|unit|neuron|timestep|step|output|set|line|question|soal|langkah|baris|kelas|ke)[- ][0-9]{1,2}\s?$"
    r"|\b(?:with|for|dengan|untuk) [0-9]+ (?:unit|neuron|input|feature|fitur|timestep|step)s?\b",
    re.IGNORECASE,
)
AT_STEP = re.compile(r" (?:at|pada|saat) t ?= ?[0-9]{1,2}(?= ?[=:])", re.IGNORECASE)
PRECISION = re.compile(r",? (?:rounded )?to [0-9] ?(?:d\.?p|decimals|decimal places)$", re.IGNORECASE)
# A number in a closing remark that is not another answer: a size in memory, or the decimals kept.
ASIDE = re.compile(
    r"(?<![\d.,])[\d.,]+\s*(?:[KMG]?B|d\.?p\.?|s\.?f\.?|decimals?|desimal|angka|digits?)(?![a-z])", re.IGNORECASE
)

TRUE = frozenset({"true", "t", "yes", "y", "correct", "right", "benar", "b", "betul", "bener", "ya"})
FALSE = frozenset({"false", "f", "no", "incorrect", "wrong", "salah", "s", "tidak"})
VERDICT = re.compile(_any_of("true false benar betul salah"), re.IGNORECASE)
BATCH = frozenset({"none", "null", "batch", "batch_size", "batchsize", "batch_dim", "samples", "bs", "b", "?", "-1"})
