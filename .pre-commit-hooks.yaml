- id: stepcheck
  name: stepcheck
  description: Re-does the steps of the derivations in LaTeX, Markdown and notebook files.
  entry: stepcheck check --quiet --documents-only
  language: python
  files: (?i)\.(tex|ltx|latex|md|markdown|mdx|qmd|rmd|myst|ipynb)$
  # stepcheck uses every core itself, and checks a file that another one reads along with that one.
  require_serial: true
