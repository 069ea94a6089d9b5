"""The language server. It translates between an editor and `workspace.session`, and judges nothing."""
