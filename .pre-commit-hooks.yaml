- id: contractcheck
  name: contractcheck
  description: Check tool-use programs against a registry, without running them.
  entry: contractcheck check
  language: python
  types: [python]
  # One run gives one summary and reads the registry once; `--jobs` uses the cores.
  require_serial: true
