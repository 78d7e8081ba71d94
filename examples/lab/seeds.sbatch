#!/bin/bash
# Five seeds as a SLURM array that survives preemption and time limits:
#
#     sbatch examples/lab/seeds.sbatch GAME FOLDER [FLAGS OF cardclash train]
#
#SBATCH --array=0-4
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@300

game=$1 folder=$2/seed-$SLURM_ARRAY_TASK_ID
shift 2

# In the background, since a shell runs no trap while it waits for a command in the foreground.
cardclash train "$game" --seed "$SLURM_ARRAY_TASK_ID" --out "$folder" --resume "$@" &
training=$!

# A preempted job gets TERM, as does all that it runs, and SLURM requeues it. The trainer saves.
trap : TERM
# A job at its time limit is not requeued, so it stops five minutes early and asks to be.
trap 'out_of_time=yes; kill -TERM $training' USR1

# A signal cuts `wait` short, so wait again until the trainer has gone.
until wait $training; status=$?; ! kill -0 $training 2>/dev/null; do :; done

if [ -n "$out_of_time" ] && [ $status != 0 ]; then
    scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit $status
