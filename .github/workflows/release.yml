# A tag such as v0.1.0 drafts a release: the program, a wheel and a .vsix for each platform, and the source archives.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, so that the program runs with an older glibc.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: windows-2022, platform: win32-x64, suffix: .exe }
          - { runner: macos-15, platform: darwin-arm64 }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: deice${{ matrix.suffix }}
      # So that the program needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo build --release --locked
      - name: Try the program on the rules' examples
        run: '"target/release/$PROGRAM" rules test'
      - name: Pack the program
        run: |
          mkdir dist
          cp "target/release/$PROGRAM" .
          tar -czf "dist/deice-$PLATFORM.tar.gz" "$PROGRAM" LICENSE README.md
      - name: Pack the extension
        working-directory: editors/vscode
        run: |
          npm ci --ignore-scripts
          npm run package -- "../../target/release/$PROGRAM" "../../dist/deice-$PLATFORM.vsix"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          # Linux wheels are built in a container with an old glibc.
          manylinux: "2014"
          args: --release --out wheels --target-dir target/wheel
      - name: Try the wheel
        run: |
          python -m venv tried
          PATH="$PWD/tried/bin:$PWD/tried/Scripts:$PATH"
          pip install wheels/*.whl
          deice rules test
          cp wheels/*.whl dist
      - name: Pack the sources for pip
        if: matrix.platform == 'linux-x64'
        run: pipx run maturin sdist --out dist
      - name: Pack the crate
        if: matrix.platform == 'linux-x64'
        run: cargo package --locked --package deice && cp target/package/deice-*.crate dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag is the version
        run: test -f "deice-${GITHUB_REF_NAME#v}.crate"
      - run: sha256sum deice-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes deice-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
