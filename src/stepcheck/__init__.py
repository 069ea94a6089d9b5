"""stepcheck re-does the steps of a derivation."""
