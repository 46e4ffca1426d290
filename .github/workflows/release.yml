# Builds the wheel and the C library for each platform, and packs the engines' clients.
# A tag also gets a draft release with them.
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
          - platform: linux-x86_64
            runner: ubuntu-22.04
            files: liblimen.so liblimen.a
            extension: liblimen_godot.so
          - platform: macos-arm64
            runner: macos-latest
            files: liblimen.dylib liblimen.a
            extension: liblimen_godot.dylib
          - platform: windows-x86_64
            runner: windows-latest
            files: limen.dll limen.dll.lib limen.lib
            extension: limen_godot.dll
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
      - run: tar -czf dist/limen-${{ matrix.platform }}.tar.gz limen

      - name: Get the header of the oldest Godot that the extension supports
        uses: actions/checkout@v5
        with:
          repository: godotengine/godot-cpp
          ref: godot-4.4.1-stable
          sparse-checkout: gdextension
          path: godot-cpp
      - name: Build Godot's extension
        run: |
          flags=(-std=c11 -O2 -shared -Ilimen -Igodot-cpp/gdextension clients/godot/native/limen_godot.c)
          flags+=(-o limen/${{ matrix.extension }})
          case $RUNNER_OS in
            Windows) clang "${flags[@]}" limen/limen.dll.lib ;;
            macOS) cc "${flags[@]}" -Llimen -llimen -Wl,-rpath,@loader_path ;;
            Linux) cc "${flags[@]}" -fPIC -Llimen -llimen -Wl,-rpath,"\$ORIGIN" ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: libraries-${{ matrix.platform }}
          path: |
            limen/*.so
            limen/*.dylib
            limen/*.dll
            limen/limen.dll.lib
      - run: rm -rf limen godot-cpp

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
          name: dist-${{ matrix.platform }}
          path: dist

  engines:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: libraries-*
          path: libraries
          merge-multiple: true
      - run: |
          clients/pack.sh libraries packed
          mkdir dist
          for engine in godot unity unreal; do
            (cd "packed/$engine" && zip -qr "../../dist/limen-$engine.zip" .)
          done
      - uses: actions/upload-artifact@v4
        with:
          name: dist-engines
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: engines
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
