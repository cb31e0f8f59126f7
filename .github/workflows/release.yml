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
        # The oldest Linux on offer, since a program needs at least the glibc that it was built with.
        include:
          - { system: ubuntu-22.04, name: linux-x86_64 }
          - { system: ubuntu-22.04-arm, name: linux-arm64 }
          - { system: macos-15, name: macos-arm64 }
          - { system: windows-2025, name: windows-x86_64 }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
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
