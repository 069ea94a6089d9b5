"""LaTeX mathematics to claims: tokens -> macros -> atoms -> statements -> trees -> readings -> SymPy."""
