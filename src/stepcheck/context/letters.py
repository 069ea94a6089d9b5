"""What a letter customarily stands for. These choose the likeliest model, and never silence a step."""

INDEX_LETTERS = frozenset("ijkl")
SUBSCRIPT_LETTERS = INDEX_LETTERS | frozenset("mnt")  # as subscripts, these count
COUNTING_LETTERS = INDEX_LETTERS | frozenset("nmNMK")
DENSITY_LETTERS = frozenset("pqP")
POSITIONS = frozenset({"xbm", "rbm"})
TIME = "t"
USUAL_VARIABLES = ("x", "t", "z", "u", "y", "r", "theta", "s")  # of a function whose argument goes unsaid
