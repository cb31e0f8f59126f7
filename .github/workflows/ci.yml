name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup toolchain install 1.95.0 --profile minimal --component rustfmt,clippy
          rustup default 1.95.0
          echo "CARGO_TARGET_DIR=$HOME/.cache/zoomloc-ci/target" >> "$GITHUB_ENV"
      - name: Cache the build
        uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/zoomloc-ci/target
            ~/.cache/zoomloc-ci/bindings
          key: build-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
          restore-keys: build-
      - name: Cache the data sets
        uses: actions/cache@v4
        with:
          path: ~/.cache/zoomloc
          key: data-${{ hashFiles('datasets/*.toml') }}
      - uses: mamba-org/setup-micromamba@v2
      - run: cargo xtask data
      - run: .ci/run

  # The Rust tests alone, which need no data sets and no other programs.
  systems:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup toolchain install 1.95.0 --profile minimal --no-self-update
          rustup default 1.95.0
      - name: Cache the build
        uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.system }}-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
          restore-keys: ${{ matrix.system }}-
      - run: cargo test --release --locked --no-fail-fast
