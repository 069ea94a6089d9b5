"""The search for a counterexample, at exact points of a claim's domain."""
