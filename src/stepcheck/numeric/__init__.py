"""The value of an expression at a point, with its error."""
