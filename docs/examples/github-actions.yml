# Copy this to .github/workflows/deice.yml, and set DEICE_URL to where you get deice from.
name: deice

on: [push, pull_request]

permissions:
  contents: read
  security-events: write
  # The upload needs this in a private repository.
  actions: read

env:
  DEICE_URL: https://example.com/deice.git
  DEICE_TAG: v0.1.0

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/deice
          key: deice-${{ runner.os }}-${{ env.DEICE_TAG }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$DEICE_URL" --tag "$DEICE_TAG" deice

      # Exit status 1 means findings, which the last step reports; 2 means that deice could not run.
      - name: Write the reports
        run: |
          deice check --format sarif >deice.sarif || test $? = 1
          deice check --format html >deice.html || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: deice-report
          path: deice.html
      # Leave this step out where code scanning is off.
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: deice.sarif

      - name: Check
        run: deice check --format github --unused-suppressions
