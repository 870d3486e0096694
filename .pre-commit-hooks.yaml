- id: throughline
  name: throughline check
  description: Stops a change that breaks a rule. Needs throughline on the PATH.
  # With --from-ref, as in CI, nothing is staged and pre-commit names a range.
  entry: >-
    sh -c 'if [ -n "$PRE_COMMIT_FROM_REF" ];
    then exec throughline check --diff "$PRE_COMMIT_FROM_REF...$PRE_COMMIT_TO_REF";
    else exec throughline check --staged; fi'
  language: system
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
