# Builds the wheel and the C library for each platform. A tag also gets a draft release with them.
name: Release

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
          - { platform: linux-x86_64, runner: ubuntu-22.04, files: liblimen.so liblimen.a }
          - { platform: macos-arm64, runner: macos-latest, files: liblimen.dylib liblimen.a }
          - { platform: windows-x86_64, runner: windows-latest, files: limen.dll limen.dll.lib limen.lib }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal

      - name: Build the C library
        run: |
          cargo build --locked --release --package limen-ffi
          mkdir -p dist limen
          cp ffi/limen.h limen
          (cd target/release && cp ${{ matrix.files }} ../../limen)
      - name: Let a game find the library beside itself
        if: runner.os == 'macOS'
        run: |
          install_name_tool -id @rpath/liblimen.dylib limen/liblimen.dylib
          codesign --force --sign - limen/liblimen.dylib
      - name: Play the C example
        run: |
          case $RUNNER_OS in
            Windows) clang examples/c/guard.c -Ilimen limen/limen.dll.lib -o limen/guard.exe ;;
            *) cc examples/c/guard.c -Ilimen limen/liblimen.a -lm -o limen/guard ;;
          esac
          limen/guard | grep "NOTICED 7"
          rm limen/guard*
      - run: tar -czf dist/limen-${{ matrix.platform }}.tar.gz limen && rm -r limen

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --out dist --target-dir target/wheel
          manylinux: "2_28"
      - name: Follow the tutorial with it
        run: |
          python -m pip install dist/*.whl
          cd "$RUNNER_TEMP"
          python -I "$GITHUB_WORKSPACE/tests/manual.py" "$GITHUB_WORKSPACE/docs/tutorial.md"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
