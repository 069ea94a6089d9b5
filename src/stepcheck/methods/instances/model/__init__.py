"""Models of a claim's sorts: small matrices with its traits, and laws on a few outcomes.

In each, the claim's sides and premises become scalar expressions.
"""
