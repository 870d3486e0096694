- id: throughline
  name: throughline check
  description: Stops a staged change that breaks a rule. Needs throughline on the PATH.
  entry: throughline check --staged
  language: system
  pass_filenames: false
  always_run: true
