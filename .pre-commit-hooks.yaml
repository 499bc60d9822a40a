# `language: rust` cannot install from a Cargo workspace, so a script builds the program.
- id: deice
  name: deice
  description: Finds the code that crashes nvcc. Builds deice with your Rust on first use.
  entry: scripts/pre-commit-hook
  language: script
  files: \.cuh?$
  require_serial: true
- id: deice-installed
  name: deice
  description: Finds the code that crashes nvcc, with the deice that is on PATH.
  entry: deice check
  language: system
  files: \.cuh?$
  require_serial: true
