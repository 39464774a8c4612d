name: book

on:
  push:
    branches: [main]
  pull_request:
  # The data come from other people's mirrors, so each Monday's run fetches them afresh.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          # uv cannot install a shallow clone.
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: |
            3.13
            3.11
      - uses: actions/cache@v6
        if: github.event_name != 'schedule'
        with:
          path: |
            ~/.cache/mcl
            ~/.cache/huggingface
            ~/.cache/uv
          key: downloads-${{ hashFiles('uv.lock', 'mcl/datasets/*.py', '.ci/embedding') }}
          restore-keys: downloads-
      - run: pip install uv
      - run: uv run --locked mcl fetch
      - run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v7
        with:
          name: colab
          path: _build/colab

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install uv
      - run: uv run --locked jupyter-book build book -W
      - run: uv run mcl run pollen -p repeats 2 -p rounds 2 -o runs/quick
      - run: uv run pytest -m "not slow"

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab opens notebooks from GitHub alone. This branch holds copies that first install the package.
  colab:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - run: git switch --orphan colab
      - uses: actions/download-artifact@v8
        with:
          name: colab
      - run: |
          git add -- *.ipynb
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m "Notebooks for Colab, from $GITHUB_SHA"
          git push --force origin colab
