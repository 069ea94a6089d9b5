"""Every guess from the name of a letter. What a text or a `where` says of a letter always comes first."""


def _letters(names: str) -> frozenset[str]:
    return frozenset(names.split())


COUNTS = ("n", "N", "m", "M", "k", "K")  # how many there are, the likeliest first
LENGTHS = _letters("n N m M K T")  # the end of a run, as against a place in it
LARGE = _letters("n N")  # an order term in these is meant as they grow
SMALL = ("epsilon", "varepsilon", "delta", "h")
INDICES = _letters("i j k l")  # they pick an entry, rather than a member of a sequence
INTEGERS = INDICES | _letters("m n ell N M")
COUNTING = INDICES | frozenset(COUNTS)  # a quick model gives these whole values
OFTEN_WHOLE = COUNTING | _letters("L p q r d")  # a claim may be meant only for whole values of these
USUALLY_WHOLE = _letters("j k l m n N")
OFF_BY_ONE = _letters("n m k N T")  # a repair may add 1 to these
RUN_TOGETHER = INDICES | _letters("m n p q")  # a subscript made of these is several indices, and no word
SEQUENCE_INDICES = ("n", "k", "m", "N")  # what grows in a bare lim, the likeliest first
NEW_INDICES = ("k", "j", "m", "r")  # for a sum that is written with dots
SUBSCRIPTS = INDICES | _letters("m n t")  # as subscripts, these count
TENSOR_INDICES = INDICES | _letters("m n mu nu")
CARTESIAN = INDICES | _letters("m n p q r s")  # the indices of the three axes
RAISED_INDICES = _letters("mu nu alpha beta rho sigma lambda")
DEGREES = _letters("n m k l p ell N nu mu alpha pm")  # of a polynomial or a Bessel function
STEPS = _letters("t k i j l ell s")  # in a bracketed superscript these count steps or layers

VARIABLES = ("x", "t", "u", "z", "y", "r", "theta", "s")  # the likeliest first
UNKNOWNS = ("w", "theta", "beta", "x", "r")  # by which a gradient is taken
ANGLES = _letters("theta vartheta phi varphi psi")  # the argument of a sine ends with one
TIME = "t"
FREQUENCY, LAPLACE, DERIVATIVE = "s", "L", "D"
COORDINATES = ("x", "y", "z")
RADIUS = "r"
POSITIONS = _letters("x r")  # as vectors under ∇
CONSTANTS_OF_INTEGRATION = ("const", "C", "c", "K", "A", "B", "D", "k")
ARBITRARY_CONSTANTS = _letters("C K")  # as a term, one may take another's place with no word said
STANDARD_DEVIATIONS = _letters("sigma s tau")  # ∂/∂σ² is a first derivative

FUNCTIONS = _letters("f g F")  # before any bracket
COMPLEX = _letters("z w")  # under a real or an imaginary part
REAL = _letters("x y t")  # even there
# In a document each is one name, even where its letters also stand alone.
ABBREVIATIONS = _letters("MSE RMSE MAE SSE SSR SST MSR RSS TSS ESS ELBO MLE SNR BIC AIC GDP NPV SE SD")
BETA = _letters("B Bcal Beta")  # of two arguments, beside Γ
ITERATED = _letters("f g T")  # a power may apply these again
ARBITRARY_FUNCTIONS = _letters("f g h u v F G")  # a lone claim about them is meant for every function
ACTIVATIONS = _letters("sigma phi varphi")  # before (Wx + b)
SIGNALS = _letters("x y u h delta")  # before (t − a) or (n − k)
VARYING = ARBITRARY_FUNCTIONS | _letters("w y p T rho phi varphi psi")  # under a derivative or a ∇
KIN = (_letters("A B C"), _letters("x y z"), _letters("u v w"))  # if one is random, so are the others
DENSITIES = _letters("p q P Q")
SHARES = _letters("p q w pi alpha beta lambda theta")  # these may add up to 1, with no word said
STEP_FUNCTIONS = _letters("u H theta Theta chi")  # these may be their own squares
PLAIN_DENSITIES = _letters("p q")  # unlike P and Q, these are never the probability of an event
OF_ONE_LAW = _letters("p P f pi")  # as densities these are marginals of one law, of which q is not
WEIGHTS = OF_ONE_LAW | _letters("rho")  # under an integral that stands beside a mean
PARAMETERS = _letters("theta phi varphi psi alpha beta gamma eta lambda mu sigma pi w Theta Sigma")
RANDOM_VARIABLES = _letters("X Y Z U V W")
DISTRIBUTION, STANDARD_NORMAL = "F", "Z"  # beside probabilities, and beside Φ
COEFFICIENTS = frozenset("abc")  # beside those, they are not random
EXPECTATION, PROBABILITY, VARIANCE, IDENTITY = "E", "P", "V", "I"
SCALARS = _letters("t n k N T lambda sigma tau eta alpha gamma rho pi hbar")  # even beside a matrix
LADDERS = _letters("a b c")  # with a dagger these are operators, and other small letters vectors
EXPONENTS = INTEGERS | _letters("a b c d p q r s t x y z K T")
FIELDS_OF_PATH_INTEGRALS = _letters("phi varphi psi chi")
MARKS_OF_CHANGE = ("d", "delta", "Delta")

# Customary meanings that we do not read. A lone claim that may rest on one is not refuted.
GOLDEN_RATIO = _letters("phi varphi")
NAMED_NUMBERS = GOLDEN_RATIO | _letters("gamma C G K j")  # Euler's, Catalan's and the engineer's i
SAMPLE_SPACES = _letters("Omega S")
MEAN, DEVIATION, CORRELATION = "mu", "sigma", "rho"
MOMENTS = frozenset({MEAN, DEVIATION})
ROOT_OF_UNITY = "omega"
PAULI = "sigma"
UNIT_STEPS = _letters("u u_0 H theta Theta")
SIGNAL_FUNCTIONS = {"u": "the unit step", "rect": "a pulse", "Pi": "a pulse", "Lambda": "a triangle"}


def is_capital(letter: str) -> bool:
    """Of a Latin or a Greek letter, and not of a word."""
    return letter[:1].isupper() and (len(letter) == 1 or letter in _GREEK_CAPITALS)


_GREEK_CAPITALS = _letters("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")
