# Tests and builds on all three systems. A tag such as v1.2.3 also makes a draft release with the downloads.
name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a glibc as new as its builder's. The container keeps that at 2.35 as runners move on.
          - { system: ubuntu-latest, container: "ubuntu:22.04" }
          - { system: windows-latest }
          - { system: macos-latest }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - name: Install what the container lacks
        if: runner.os == 'Linux'
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git binutils gcc libc6-dev libsqlite3-0 \
            libexpat1 libreadline8 libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 fonts-dejavu-core \
            libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: |
            pyproject.toml
            packaging/constraints.txt

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Install the pinned packages
        run: python -m pip install -c packaging/constraints.txt -e ".[dev,bundle]"
      - name: Take the wheels that also run on an older macOS
        if: runner.os == 'macOS'
        run: |
          python -m pip download -c packaging/constraints.txt --platform macosx_12_0_arm64 --no-deps -d "$RUNNER_TEMP/old" numpy scipy
          python -m pip install --force-reinstall --no-deps "$RUNNER_TEMP"/old/*.whl

      - name: Check that the tag is the app's version
        if: github.ref_type == 'tag'
        run: test "$(artmap --version | tr -d '\r')" = "ARTMAP Studio ${GITHUB_REF_NAME#v}"
      - name: Check style, types and layers
        if: runner.os == 'Linux'
        run: |
          ruff check .
          ruff format --check .
          mypy
          lint-imports
      - name: Test
        run: python -m pytest
      - name: Build the downloads and run their self-test
        run: python packaging/build.py --strict
      - name: Try the installer
        if: runner.os == 'Windows'
        run: python packaging/check_installer.py dist/*-setup.exe

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ runner.os }}
          path: dist/*
          compression-level: 0
          if-no-files-found: error
          retention-days: 14

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Attach the downloads to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum artmap-studio-* >SHA256SUMS.txt
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "ARTMAP Studio ${GITHUB_REF_NAME#v}" \
              --notes "Which file to download, and what a first launch looks like: docs/packaging.md."
          gh release upload "$GITHUB_REF_NAME" --clobber artmap-studio-* SHA256SUMS.txt
