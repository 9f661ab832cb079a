/** What the launchers of Open MPI, MPICH, Intel MPI, MVAPICH and Slurm tell a process. */
type Environment = Record<string, string | undefined>;

/** native/shared/rank-waits.h has the same lists. */
const RANK = [
  'OMPI_COMM_WORLD_RANK',
  'PMI_RANK',
  'MV2_COMM_WORLD_RANK',
  'PMIX_RANK',
  'SLURM_PROCID',
];
/** Not SLURM_NTASKS, which a batch script has too, though it runs only once. */
const RANK_COUNT = [
  'OMPI_COMM_WORLD_SIZE',
  'PMI_SIZE',
  'MV2_COMM_WORLD_SIZE',
  'SLURM_STEP_NUM_TASKS',
];

function firstNumber(env: Environment, names: string[]): number | undefined {
  const text = names.map((name) => env[name]).find(Boolean);
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}

export function rankIn(env: Environment): { rank?: number; rankCount?: number } {
  return { rank: firstNumber(env, RANK), rankCount: firstNumber(env, RANK_COUNT) };
}

/** Whether the command is one of several ranks, or starts them. */
export function involvesRanks(command: string[], env: Environment): boolean {
  const launcher = /(^|[\s/;&|(])(mpirun|mpiexec|orterun|prterun|srun)(\.\w+)?(\s|$)/;
  return (rankIn(env).rankCount ?? 1) > 1 || command.some((word) => launcher.test(word));
}
