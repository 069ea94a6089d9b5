"""Small random models of what a text has said, in doubles: a quick look at very many candidate claims.

A step is a claim about every model of its premises. `cast` says what each name is, `model` gives trees their
values, and `world` bends a model until it satisfies the premises.
"""
