import { resolve } from 'node:path';
import type { JobMessage } from '#core/protocol/app/service.ts';
import { ClscopeError, toFailure } from '#core/base/errors.ts';
import { isOfKind } from '#core/base/file-kinds.ts';
import {
  contractOf,
  targetsOf,
  type JobName,
  type JobRequest,
  type JobResult,
} from '#core/protocol/jobs/index.ts';
import type { Launch, Outcome } from '#core/protocol/jobs/job.ts';
import type { Machine } from '#engine/machine/machine.ts';
import { isInside, type FileAccess } from '../file-access.ts';
import { checked, type Service } from '../gateway.ts';
import { Mailbox } from '../mailbox.ts';
import type { RunStore } from '../run-store.ts';
import type { WorkloadGuard } from '../workload-guard.ts';

/** Past this many unread messages the engine is made to wait. */
const MESSAGES_AHEAD = 64;

export function jobService(
  machineAt: (host: string | undefined) => Machine,
  access: FileAccess,
  workloads: WorkloadGuard,
  runs: RunStore,
  capturesFolder: string,
  confirmLaunch: (launch: Launch, host: string | undefined) => Promise<boolean>,
): { service: Pick<Service, 'job' | 'stopJob'>; stopAll(): Promise<unknown> } {
  const stoppers = new Map<string, AbortController>();
  const endings = new Set<Promise<unknown>>();
  const approved = new Set<string>();

  /** Made on first mention, since a stop can overtake the start of its job. */
  function stopperOf(id: string): AbortController {
    const stopper = stoppers.get(id) ?? new AbortController();
    stoppers.set(id, stopper);
    return stopper;
  }

  /** A program can be typed as well as chosen, and its arguments can make it do anything. */
  async function approve(launch: Launch, host: string | undefined): Promise<void> {
    const { savesTo, ...program } = launch;
    const isOurFolder = savesTo === undefined || isInside(capturesFolder, resolve(savesTo));
    const key = JSON.stringify([program, host, isOurFolder || savesTo]);
    if (approved.has(key) || (await confirmLaunch(launch, host))) approved.add(key);
    else throw new ClscopeError({ kind: 'cancelled', message: 'The program was not started.' });
  }

  async function admit(
    name: JobName,
    given: unknown,
    host: string | undefined,
  ): Promise<JobRequest<JobName>> {
    const contract = contractOf(name);
    const request = checked(contract.request, given, `${name} request`);
    if (contract.launches) await approve(contract.launches(request), host);
    for (const path of contract.reads(request)) access.forReading(path);
    for (const path of contract.writes(request)) access.forWriting(path);
    const purpose = contract.onlyBuilds ? 'build' : 'run';
    for (const target of targetsOf(name, request))
      Object.assign(target, await workloads.admit(target, purpose));
    return request;
  }

  const service: Pick<Service, 'job' | 'stopJob'> = {
    stopJob: ({ id }) => stopperOf(id).abort(),

    async *job({ name, request, id, keep, host }, reader) {
      const stopped = AbortSignal.any([stopperOf(id).signal, reader]);
      const messages = new Mailbox<JobMessage>();

      async function pass(message: JobMessage): Promise<void> {
        if (keep) await runs.append(id, message);
        messages.put(message);
        await messages.roomBelow(MESSAGES_AHEAD, stopped);
      }

      async function run(): Promise<Outcome<JobResult<JobName>>> {
        const machine = machineAt(host);
        const admitted = await admit(name, request, host);
        stopped.throwIfAborted();
        const job = machine.start(name, admitted, pass);
        // Node keeps a combined signal, and so the job, for as long as it has a listener.
        const stop = (): void => job.stop();
        stopped.addEventListener('abort', stop);
        return job.outcome.finally(() => stopped.removeEventListener('abort', stop));
      }

      const ending = run()
        .catch((error: unknown) => ({ ok: false, failure: toFailure(error) }) as const)
        .then(async (outcome) => {
          const made = outcome.ok && contractOf(name).made?.(outcome.result);
          // A workload's data is read through the workload, and would crowd out the user's choices.
          if (made) access.choose(made.filter((path) => !isOfKind(path, 'data')));
          await pass({ kind: 'outcome', outcome });
          stoppers.delete(id);
          endings.delete(ending);
        });
      endings.add(ending);

      while (!reader.aborted) {
        const batch = await messages.take(reader);
        yield batch;
        if (batch.at(-1)?.kind === 'outcome') return;
      }
    },
  };

  return {
    service,
    stopAll() {
      stoppers.forEach((stopper) => stopper.abort());
      return Promise.allSettled(endings);
    },
  };
}
