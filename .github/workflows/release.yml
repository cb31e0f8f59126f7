name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # A program needs at least the glibc that it was built with, so Linux builds in a container with an old one.
        include:
          - { system: ubuntu-24.04, name: linux-x86_64, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { system: ubuntu-24.04-arm, name: linux-arm64, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { system: macos-15, name: macos-arm64 }
          - { system: windows-2025, name: windows-x86_64 }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Give the container Python and rustup
        if: matrix.container
        run: |
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          printf '%s\n' /opt/python/cp311-cp311/bin "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: actions/setup-python@v5
        if: ${{ !matrix.container }}
        with:
          python-version: "3.11"
      - run: |
          rustup toolchain install 1.95.0 --profile minimal --no-self-update
          rustup default 1.95.0
      - name: Build the command, and see that it has the tag's version
        env:
          NAME: zoomloc-${{ github.ref_name }}-${{ matrix.name }}
        run: |
          cargo install --locked --path crates/zoomloc --root "$NAME" --no-track
          test "$("$NAME/bin/zoomloc" --version)" = "zoomloc ${GITHUB_REF_NAME#v}"
          cp README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE "$NAME"
          mkdir dist
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - name: Build the wheel, and train with it
        run: |
          pip install maturin
          maturin build --release --locked --out dist
          pip install dist/*.whl
          python -m zoomloc simulate -o survey.csv --scans 600
          python -m zoomloc train survey.csv -o building.model
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach them to a draft of the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." -- *.tar.gz *.whl SHA256SUMS

  crates:
    needs: build
    runs-on: ubuntu-24.04
    # New crates go up ten minutes apart. If the time runs out, run the job again: it goes on where it stopped.
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
      - run: .github/publish-crates "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
