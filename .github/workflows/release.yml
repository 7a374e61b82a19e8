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
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      EXECUTABLE: llvet${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      # On Linux this builds against an old glibc, so all three packages take the wheel's binary.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --out wheels
      - name: Archive the binary
        run: |
          mkdir packages
          cp wheels/*.whl packages
          unzip -j wheels/*.whl "*/scripts/$EXECUTABLE"
          chmod +x "$EXECUTABLE"
          tar -czf "packages/llvet-$PLATFORM.tar.gz" "$EXECUTABLE" LICENSE
      - name: Check the example
        run: |
          "./$EXECUTABLE" check examples/vp-icmp.ll > report || test $? = 1
          grep "expected '<vscale x 2 x i1>'" report
      - name: Build the extension
        working-directory: editors/vscode
        run: |
          npm ci
          npm run package -- --server "../../$EXECUTABLE" --target "$PLATFORM" --out "../../packages/llvet-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: packages

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: packages
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes packages/*
