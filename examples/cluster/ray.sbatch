#!/usr/bin/env bash
# Compile a spec on a Ray cluster that lives for one SLURM job.
#
#   export PEDSPEC_CACHE=/shared/pedspec-cache
#   sbatch --nodes=4 --cpus-per-task=32 --gpus-per-node=2 examples/cluster/ray.sbatch SPEC OUTPUT
#
# The job inherits the shell's environment and folder, so activate pedspec's environment first.
#SBATCH --job-name=pedspec
#SBATCH --ntasks-per-node=1
set -euo pipefail
: "${PEDSPEC_CACHE:?set it to a folder that every node mounts}"
spec=${1:?give a spec} output=${2:?give an output directory}

RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT

# The head runs here, beside the compile. It prints its address once it is up.
coproc head { exec pedspec node --host "$SLURMD_NODENAME" --port 0; }
read -r address <&"${head[0]}"

# The other nodes are put to work as they join, and the compile outlives any of them.
if ((SLURM_JOB_NUM_NODES > 1)); then
    others=$((SLURM_JOB_NUM_NODES - 1))
    srun --nodes="$others" --ntasks="$others" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --no-kill \
        --exclude="$SLURMD_NODENAME" sh -c 'exec pedspec node --host "$SLURMD_NODENAME" --join "$0"' "$address" &
fi

pedspec compile "$spec" -o "$output" --address "$address"
