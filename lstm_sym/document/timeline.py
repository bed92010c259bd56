"""The course's timeline."""

YEARS = {"rnn": 1985, "lstm": 1997, "bidirectional": 1997, "gru": 2014, "residual-lstm": 2017, "regu": 2019}
