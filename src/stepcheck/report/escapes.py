"""Keeps a document's text, or a file's name, from being taken for a command by whatever shows it."""

import re

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys a line that starts with "::", and "##[" anywhere; Azure's obeys "##vso[".
WORKFLOW_COMMAND = re.compile(r"^(\s*:)(?=:)|(#)(?=#(?:vso)?\[)")


def harmless(text: str) -> str:
    """Text that cannot drive a terminal or a CI log, or start a line of its own."""
    return WORKFLOW_COMMAND.sub(lambda found: f"{found[0]} ", CONTROL.sub(" ", text))
