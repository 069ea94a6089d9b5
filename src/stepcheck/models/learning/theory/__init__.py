"""The theory (38)-(48) on grids: at finite alpha, and for a user's rule at any alpha."""
