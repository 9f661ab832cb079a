import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inputError, toFailure } from '#core/base/errors.ts';
import type { Launch } from '#core/capture/recorder/launch.ts';
import type { ProcessDecoder } from '#core/capture/recorder/process-decoder.ts';
import { asWritten } from '#core/workload/program/names.ts';
import { launchWorkload } from '#core/workload/recorded/launch-workload.ts';
import { rangeWorkload, whyNotTheRange } from '#core/workload/recorded/range-workload.ts';
import {
  describeLaunchChoice,
  distinctLaunches,
  type CapturedWorkload,
  type CaptureRequest,
  type CaptureResult,
  type LaunchChoice,
  type RangeOutline,
} from '#core/workload/recorded/request.ts';
import { unusedStem, withAbsoluteIncludes, writeWorkload } from './files.ts';

const LISTED_KERNELS = 12;

interface Places {
  folder: string;
  /** Where the recorder left its files. */
  copies: string;
}
type Saving = Promise<Omit<CapturedWorkload, 'subject'>>;

function wholeLaunch({ kernel }: LaunchChoice, index: number, decoders: ProcessDecoder[]): Launch {
  const saved = decoders.flatMap(({ captured }) => captured.launches.get(index) ?? []).at(0);
  if (saved) {
    if ('problem' in saved) throw inputError(saved.problem);
    if (saved.isWhole) return saved.launch;
    throw inputError('it did not finish');
  }
  const names = new Set(decoders.flatMap(({ kernelNames }) => [...kernelNames].map(asWritten)));
  if (names.has(kernel)) throw inputError(`the program did not launch ${kernel} that often`);
  const listed = [...names].slice(0, LISTED_KERNELS).join(', ');
  const others = `; it launched ${listed}${names.size > LISTED_KERNELS ? ' and others' : ''}`;
  throw inputError(`the program never launched a kernel named ${kernel}${listed && others}`);
}

async function saveLaunch(choice: LaunchChoice, launch: Launch, places: Places): Saving {
  const stem = await unusedStem(choice.kernel, places.folder);
  const program = withAbsoluteIncludes(launch.program);
  const workload = launchWorkload(choice.kernel, stem, { ...launch, program });
  const comment = `From a recording: ${describeLaunchChoice(choice)}, with its memory as it was just before.`;
  return { ...(await writeWorkload(workload, { ...places, stem }, comment)), differences: [] };
}

async function saveRange(
  outline: RangeOutline,
  decoders: ProcessDecoder[],
  places: Places,
): Saving {
  // Each process saves its commands of these numbers, and only the outline tells which one was meant.
  const candidates = decoders
    .map(({ captured }) => captured.range)
    .sort((a, b) => b.commands.length - a.commands.length);
  const saved = candidates.find((each) => whyNotTheRange(outline, each) === null);
  if (!saved) {
    const reason = candidates.length > 0 && whyNotTheRange(outline, candidates[0]);
    throw inputError(reason || 'the program’s second run did not use OpenCL');
  }
  const stem = await unusedStem(outline.stem, places.folder);
  const workload = rangeWorkload(
    outline,
    { ...saved, programs: saved.programs.map(withAbsoluteIncludes) },
    stem,
    (name) => readFileSync(join(places.copies, name)),
  );
  const comment = 'From a recording, with its data. As written, it does what the program did.';
  const written = await writeWorkload(workload, { ...places, stem }, comment);
  return { ...written, differences: workload.differences };
}

/** Writes a workload for each thing that was asked for. One that fails does not cost the others. */
export async function saveCaptures(
  request: CaptureRequest,
  decoders: ProcessDecoder[],
  spool: string,
): Promise<CaptureResult> {
  const places = { folder: request.folder, copies: join(spool, 'saved') };
  const result: CaptureResult = { workloads: [], failures: [] };
  async function attempt(subject: string, save: () => Saving): Promise<void> {
    try {
      if (
        decoders.some(({ hasCudaWork }) => hasCudaWork) &&
        decoders.every(({ kernelNames }) => kernelNames.size === 0)
      )
        throw inputError(
          'CUDA tells neither a kernel’s source nor its buffers',
          'Open its .cu file in clscope.',
        );
      result.workloads.push({ subject, ...(await save()) });
    } catch (error) {
      const failure = toFailure(error);
      const message = `Could not capture ${subject}: ${failure.message.replace(/\.$/, '')}.`;
      result.failures.push({ ...failure, message });
    }
  }
  for (const [index, choice] of distinctLaunches(request).entries()) {
    await attempt(describeLaunchChoice(choice), () =>
      saveLaunch(choice, wholeLaunch(choice, index, decoders), places),
    );
  }
  const { range } = request;
  if (range) await attempt(range.title, () => saveRange(range, decoders, places));
  return result;
}
