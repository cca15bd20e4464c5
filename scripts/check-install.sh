#!/usr/bin/env bash
# Install the last commit as a stranger would, from a wheel and from a git URL, and compile a few frames with each.
# Arguments name the Pythons, as versions or paths. It needs uv, and about 6 GB for torch.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
[ $# -gt 0 ] || set -- 3.11 3.12 3.13

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH PYTHONDONTWRITEBYTECODE PEDSPEC_BPY_PYTHON
# Environments take turns at one path, so that torch is byte-compiled once for each Python.
export UV_LINK_MODE=hardlink PYTHONPYCACHEPREFIX="$scratch/bytecode" PEDSPEC_CACHE="$scratch/run/cache"

git clone --quiet "$checkout" clone
uv build --quiet --out-dir dist clone # the wheel is built from the source archive, so this checks both
wheel=$(echo "$scratch"/dist/*.whl)

for python in "$@"; do
    for source in "$wheel" "git+file://$scratch/clone"; do
        rm -rf run
        mkdir run
        (
            cd run
            uv venv --quiet --python "$python" env
            uv pip install --quiet --python env "$source"
            env/bin/pedspec init crosswalk
            env/bin/pedspec compile crosswalk.yaml -o dataset \
                --set splits.train.frames=2 --set splits.val.frames=1
            env/bin/pedspec verify dataset
            echo "ok: $(env/bin/python --version), $source"
        )
    done
    extras=$(run/env/bin/python -c 'import importlib.metadata as m; print(*m.metadata("pedspec").get_all("Provides-Extra"))')
    for extra in $extras "${extras// /,}"; do
        uv pip install --quiet --dry-run --python run/env "pedspec[$extra] @ file://$wheel"
        echo "ok: [$extra] resolves"
    done
done
