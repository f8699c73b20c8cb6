name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      seconds:
        description: How long to fuzz each target
        default: "900"

permissions:
  contents: read

concurrency:
  group: nightly

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: fuzz
      # A cache cannot be overwritten, so each night saves a new one and starts from the latest.
      - uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-corpus-
      - run: fuzz/run --seconds "$FUZZ_SECONDS"
        env:
          FUZZ_SECONDS: ${{ inputs.seconds || '900' }}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        run: cat reports/fuzz.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: fuzz
          path: |
            reports/fuzz.*
            fuzz/artifacts

  exhaustive:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo run --locked --release -- test --exhaustive --report "$RUNNER_TEMP/report"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: conformance
          path: ${{ runner.temp }}/report
