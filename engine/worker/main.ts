/** The engine's process: it takes one job on stdin, replies on its own descriptor, and exits. */
import { writeSync } from 'node:fs';
import { toFailure } from '#core/base/errors.ts';
import type { JobName } from '#core/protocol/jobs/index.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { decodeFrames, encodeFrame } from '#system/frames.ts';
import { killProcessGroup } from '#system/process-group.ts';
import { REPLY_FD, WARM_UP_FD, type JobOrder, type Reply } from '#core/protocol/worker.ts';
import type { JobHandler } from './jobs/context.ts';
import { JOB_HANDLERS } from './jobs/index.ts';
import { buildWithoutDevice, listDevices, openSession } from '../backends/index.ts';

function dieWithClient(): void {
  killProcessGroup(process.pid);
  process.kill(process.pid, 'SIGKILL');
}

/** Synchronous, so that whatever was reported before a crash has left the process. */
function reply<Name extends JobName>(message: Reply<Name>): void {
  const frame = encodeFrame(message);
  try {
    for (let written = 0; written < frame.length;) written += writeSync(REPLY_FD, frame, written);
  } catch {
    dieWithClient();
  }
}

function finish<Name extends JobName>(message: Reply<Name>): never {
  reply(message);
  process.exit(0);
}

async function perform<Name extends JobName>({
  name,
  request,
  host,
}: JobOrder<Name>): Promise<void> {
  const handler: JobHandler<Name> | undefined = JOB_HANDLERS[name];
  if (!handler) throw new Error(`The engine has no job named ${name}.`);
  const device =
    'device' in request && typeof request.device === 'string' ? request.device : undefined;
  function onHost<Found extends { devices: DeviceInfo[] }>(found: Found): Found {
    if (host !== undefined) for (const each of found.devices) each.host = host;
    return found;
  }
  const result = await handler(request, {
    emit: (event) => reply<Name>({ event }),
    listDevices: () => listDevices().then(onHost),
    openSession: (deviceCount, api) =>
      openSession(device, { api, deviceCount, warmUpOutput: WARM_UP_FD }).then(onHost),
    buildWithoutDevice,
  });
  finish<Name>({ outcome: { ok: true, result } });
}

function fail(error: unknown): never {
  finish({ outcome: { ok: false, failure: toFailure(error) } });
}

process.on('uncaughtException', fail);
for await (const order of decodeFrames(process.stdin)) perform(order as JobOrder).catch(fail);
dieWithClient();
