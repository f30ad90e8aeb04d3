name: contractcheck
description: Check tool-use programs against a registry, without running them.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Programs, folders and .jsonl batches, one a line.
    required: true
  registry:
    description: Registry files, one a line. Like each input below, it may come from the settings file instead.
  task-file:
    description: A file that holds the task.
  rubric:
    description: A rubric file.
  host:
    description: The runtime that runs the programs, as a host's name, a JSON object or a .json file.
  fail-on:
    description: The lowest severity that fails the step; error (default), warning or undecided.
  format:
    description: The output format; github, sarif, junit, html, json, jsonl or text.
    default: github
  output-file:
    description: Where to write the report, instead of the log.
  args:
    description: More arguments for `contractcheck check`, one a line.
  packages:
    description: More pip requirements, such as a package of your own rules, one a line.
  working-directory:
    description: The folder that paths start from.
    default: .

outputs:
  exit-code:
    description: 0 if the gate passes, 1 if it fails, 2 for unusable input, 3 if the model gave no usable answer.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install contractcheck
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PACKAGES: ${{ inputs.packages }}
      run: |
        # Python's own library is found by an absolute path, which is another within a container.
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        requirements=("$GITHUB_ACTION_PATH")
        while read -r line; do
          if [[ -n $line ]]; then requirements+=("$line"); fi
        done <<<"${PACKAGES//$'\r'/}"
        home=$(mktemp -d "$RUNNER_TEMP/contractcheck.XXXXXX")
        # Without -I, a checked file named venv.py or pip.py would be run.
        "$PYTHON" -I -m venv "$home"
        if [[ -d $home/Scripts ]]; then bin=$home/Scripts; else bin=$home/bin; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "${requirements[@]}"
        echo "command=$bin/contractcheck" >>"$GITHUB_OUTPUT"

    - id: check
      name: Run contractcheck
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        CONTRACTCHECK: ${{ steps.install.outputs.command }}
        PATHS: ${{ inputs.paths }}
        REGISTRY: ${{ inputs.registry }}
        TASK_FILE: ${{ inputs.task-file }}
        RUBRIC: ${{ inputs.rubric }}
        HOST_NAME: ${{ inputs.host }}
        FAIL_ON: ${{ inputs.fail-on }}
        FORMAT: ${{ inputs.format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
        ARGS: ${{ inputs.args }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        command=("$CONTRACTCHECK" check)
        # Each line of $2 becomes one argument, after the prefix $1.
        add() {
          while read -r line; do
            if [[ -n $line ]]; then command+=("$1$line"); fi
          done <<<"${2//$'\r'/}"
        }
        add --registry= "$REGISTRY"
        add --task-file= "$TASK_FILE"
        add --rubric= "$RUBRIC"
        add --host= "$HOST_NAME"
        add --fail-on= "$FAIL_ON"
        add --format= "$FORMAT"
        add "" "$ARGS"
        command+=(--)
        add "" "$PATHS"

        log=$(mktemp "$RUNNER_TEMP/contractcheck.XXXXXX")
        status=0
        if [[ -z ${PATHS//[[:space:]]/} ]]; then
          echo "::error title=contractcheck::the input paths is empty"
          status=2
        elif [[ -n $OUTPUT_FILE ]]; then
          mkdir -p -- "$(dirname -- "$OUTPUT_FILE")"
          "${command[@]}" >"$OUTPUT_FILE" 2>"$log" || status=$?
        elif [[ $FORMAT == github ]]; then
          "${command[@]}" 2>"$log" || status=$?
        else
          "${command[@]}" >"$log" 2>&1 || status=$?
        fi
        # The log quotes the checked code, which must not be read as workflow commands.
        if [[ -s $log ]]; then
          token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          printf '::stop-commands::%s\n%s\n::%s::\n' "$token" "$(<"$log")" "$token"
        fi
        echo "exit-code=$status" >>"$GITHUB_OUTPUT"
        exit "$status"
