name: pedspec
description: Validate pedspec specs with inline annotations, and show what a pull request does to their datasets.
branding: {icon: users, color: blue}

inputs:
  specs:
    description: Files, folders or git patterns, one a line. By default, every spec in the repository.
    default: ""
  base:
    description: The commit, branch or tag to compare with. By default, the pull request's base. Empty for no diff.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  python-version:
    description: The Python that runs pedspec. Later steps keep their own.
    default: "3.12"

# Inputs reach the shell only through `env`, so that no name of a branch or file can run as a command.
# A Python outside /opt/hostedtoolcache, as in a container job, finds its libpython only through LD_LIBRARY_PATH.
# setup-python would set that for the user's later steps too, so each step here sets its own.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install pedspec, without its renderers and models
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv --clear --without-pip "$RUNNER_TEMP/pedspec"
        install=("$PYTHON" -m pip --python "$RUNNER_TEMP/pedspec" install --quiet --no-compile --disable-pip-version-check)
        # `pip install --group` would do this, but many runners' pip is older than that option.
        "$PYTHON" -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["dependency-groups"]["light"], sep="\n")' \
          < "$GITHUB_ACTION_PATH/pyproject.toml" > "$RUNNER_TEMP/pedspec/light.txt"
        "${install[@]}" --requirement "$RUNNER_TEMP/pedspec/light.txt"
        "${install[@]}" --no-deps "$GITHUB_ACTION_PATH"

    - name: Validate specs, and compare them with the base
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SPECS: ${{ inputs.specs }}
        BASE: ${{ inputs.base }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        options=(--format github)
        if [[ -n "$BASE" ]]; then
          # A checkout holds one commit unless it was asked for more.
          if commit=$(git rev-parse --quiet --verify --end-of-options "$BASE^{commit}") ||
            commit=$(git rev-parse --quiet --verify "origin/$BASE^{commit}") ||
            commit=$(git fetch --quiet --depth=1 --end-of-options origin "$BASE" && git rev-parse FETCH_HEAD); then
            options+=(--base "$commit" --summary "$GITHUB_STEP_SUMMARY")
          else
            echo "::warning::The base could not be fetched, so there is no diff. Check out with fetch-depth: 0."
          fi
        fi
        options+=(--)
        while read -r line; do
          if [[ -n "$line" ]]; then options+=("$line"); fi
        done <<< "$SPECS"
        scripts="$RUNNER_TEMP/pedspec/bin"
        if [[ ! -d "$scripts" ]]; then scripts="$RUNNER_TEMP/pedspec/Scripts"; fi
        "$scripts/pedspec" ci "${options[@]}"
