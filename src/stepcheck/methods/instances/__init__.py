"""A claim about any function, data or matrix to claims about scalars."""
