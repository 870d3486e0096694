name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.part }} on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04]
        part: [lint, test, hosts, mcp, postgres, proxy, ui, install]
        include:
          - { runner: macos-15, part: test }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.part }}
          save-if: ${{ github.ref == 'refs/heads/main' }}
      # The downloads, not the installed packages: rust-cache prunes what it does not know in target/.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.npm
            ~/.cache/pip
          key: downloads-${{ matrix.runner }}-${{ matrix.part }}-${{ hashFiles('tests/*/package*.json', 'tests/*/requirements.txt') }}
      - name: Allow the network namespace in which the real hosts run
        if: matrix.part == 'hosts'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run ${{ matrix.part }}
