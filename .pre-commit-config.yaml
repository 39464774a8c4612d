# Turn these on with: uvx pre-commit install
# They run the versions in uv.lock, as the workflow does.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: uv run ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: uv run ruff format --force-exclude
        language: system
        types: [python]
      - id: jupytext
        name: jupytext --sync
        entry: uv run jupytext --sync --pre-commit-mode
        language: system
        files: ^notebooks/.*\.(py|ipynb)$
        require_serial: true
