"""Claims to evidence. Nothing here gives a verdict."""
