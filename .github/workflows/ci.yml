name: CI

on:
  push:
    branches: ['**']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  all-checks:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu's chromium is a snap. Privileged, because the Windows suite needs a mount namespace.
    container:
      image: node:26-trixie
      options: --init --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            display: xvfb-run --auto-servernum
          - os: macos-latest
          - os: windows-latest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up
        id: set-up

      # The verbose reporter names each test that is skipped on this platform.
      - name: Test the engine
        run: npx vitest run --reporter=verbose test/core

      - name: Test in real Electron
        if: ${{ !cancelled() && steps.set-up.outcome == 'success' }}
        run: ${{ matrix.display }} npx vitest run --reporter=verbose test/electron/runtime
