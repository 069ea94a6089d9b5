"""Text to claims. Nothing here judges."""
