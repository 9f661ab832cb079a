import { execFileSync, spawnSync } from 'node:child_process';

export interface RunningProcess {
  pid: number;
  parent: number;
  command: string;
}

/** Without those that have ended and only wait to be reaped. */
function runningProcesses(): RunningProcess[] {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent, , ...words]) => ({ pid: +pid, parent: +parent, command: words.join(' ') }));
}

/** With the one that waits for the next job, if there is one. */
export function allEnginesOf(appPid: number): number[] {
  return runningProcesses()
    .filter(({ parent, command }) => parent === appPid && command.includes('engine/worker.js'))
    .map(({ pid }) => pid);
}

/** Those that have a job, for which they load the addon. */
export function enginesOf(appPid: number): number[] {
  return allEnginesOf(appPid).filter(
    (pid) => spawnSync('grep', ['-q', 'clscope.node', `/proc/${pid}/maps`]).status === 0,
  );
}

export function stillRunning(pids: number[]): number[] {
  return runningProcesses()
    .map(({ pid }) => pid)
    .filter((pid) => pids.includes(pid));
}
