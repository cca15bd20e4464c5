#!/usr/bin/env bash
# Compile a spec as a SLURM job array. The shards fill the cache, and one more job then writes the dataset.
#
#   export PEDSPEC_CACHE=/shared/pedspec-cache
#   examples/cluster/shards.sh SPEC OUTPUT SHARDS [SBATCH OPTIONS FOR A SHARD...]
#   examples/cluster/shards.sh specs/school_zone.yaml /shared/school_zone 50 --cpus-per-task=16 --time=2:00:00
#
# Jobs inherit this shell's environment and folder, so activate pedspec's environment first.
set -euo pipefail
: "${PEDSPEC_CACHE:?set it to a folder that every node mounts}"
export SPEC=${1:?give a spec} OUTPUT=${2:?give an output directory} SHARDS=${3:?give the number of shards}
shift 3

pedspec validate "$SPEC"
array=$(sbatch --parsable --job-name=pedspec-shard --array="1-$SHARDS" "$@" \
    --wrap 'pedspec compile "$SPEC" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS"')
# The export needs one core and no GPU. If a shard fails, run this script again: finished work is kept.
sbatch --job-name=pedspec-export --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    --wrap 'pedspec compile "$SPEC" -o "$OUTPUT"'
