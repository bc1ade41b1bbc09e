#!/usr/bin/env bash
# Runs one shard of a legwork command in each task of a job array:
#
#     sbatch --array=0-7 legwork.sbatch retarget mocap --to knight.glb --out clips
#
# To try again, submit the same line: what is done is skipped. LEGWORK names the program, if it is not on the PATH.
#SBATCH --job-name=legwork
#SBATCH --output=legwork-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail

# With a gap in the array, its size would not be the number of shards.
count=${SLURM_ARRAY_TASK_COUNT:-0}
if ((count == 0 || SLURM_ARRAY_TASK_MAX != count - 1)); then
  echo "error: submit a whole array that starts at 0, such as --array=0-7" >&2
  exit 2
fi

# Not every cluster binds a task to its cores, and legwork would take all of the node's.
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
exec "${LEGWORK:-legwork}" "$@" --shard "$SLURM_ARRAY_TASK_ID/$count"
