"""Every size limit. Each is well above what a real course needs; docs/formats.md lists them."""

EXERCISES = 500
DECIMALS = range(2, 9)
SOLVE_DECIMALS = range(0, 13)
FILE_BYTES = 5_000_000
LAYERS = 100
SIZE = 10**9
TIMESTEPS = 2_000
MULTIPLICATIONS = 5_000_000
EQUATIONS = 24
EQUATION_LENGTH = 300
MAGNITUDE = 1e15
QUIZ_BYTES = 2_000_000_000
