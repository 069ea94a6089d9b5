"""The microscopic process (4), on inputs of +-1. Nothing here uses a formula of the theory."""
