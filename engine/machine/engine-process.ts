/** Starts engine processes. Loading one takes longer than a small job, so one can be started ahead. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Socket } from 'node:net';
import { installation, plainNode } from '#system/installation/index.ts';
import type { JobOptions } from './job-starter.ts';

type Engine = ChildProcessWithoutNullStreams;

/** It has loaded no driver yet, and ends when this process does, as its input then closes. */
let waiting: Engine | undefined;

function spawnEngine({ env, folder }: JobOptions): Engine {
  return spawn(plainNode(), [installation.engine], {
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
    cwd: folder,
    detached: true,
    windowsHide: true,
    // The engine uses no network, and Node would read these certificates for 50 ms.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
  });
}

/** Whether it keeps this process from ending. */
function hold(engine: Engine, how: 'ref' | 'unref'): void {
  for (const handle of [engine, ...(engine.stdio as unknown as Socket[])]) handle[how]();
}

/** The next job gets it, unless that needs variables or a folder of its own. */
export function startEngineAhead(): void {
  if (waiting) return;
  const engine = spawnEngine({});
  // The job that starts another in its place tells what is wrong.
  function forget(): void {
    if (waiting === engine) waiting = undefined;
  }
  engine.once('error', forget).once('exit', forget);
  if (engine.pid === undefined) return;
  hold(engine, 'unref');
  waiting = engine;
}

export function engineFor(options: JobOptions): Engine {
  if (!waiting || options.env || options.folder) return spawnEngine(options);
  const engine = waiting;
  waiting = undefined;
  hold(engine, 'ref');
  return engine;
}
