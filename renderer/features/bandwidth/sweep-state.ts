import { z } from 'zod';
import { create } from 'zustand';
import { parseSweep, sweepToText, type Sweep } from '#core/studies/bandwidth/sweep.ts';
import type { Failure } from '#core/base/errors.ts';
import { api } from '../../platform/api.ts';
import { saveAs } from '../../model/workbench/files.ts';
import { startJob } from '../../model/activities/jobs.ts';
import { currentDevice } from '../../model/workbench/devices.ts';
import type { Progress } from '../../model/activities/runs.ts';
import { readSetting, writeSetting } from '../../model/base/settings.ts';

interface SweepState {
  /** Null until the user chooses: the trace's page shows if the trace has transfers. */
  page: 'trace' | 'device' | null;
  sweep: Sweep | null;
  running: { progress: Progress; stop(): void } | null;
  failure: Failure | null;
}

const SETTING = 'bandwidth-sweep';
const FILTERS = [{ name: 'Bandwidth sweep', extensions: ['json'] }];

function rememberedSweep(): Sweep | null {
  try {
    return parseSweep(readSetting(SETTING, z.string()) ?? '');
  } catch {
    return null;
  }
}

export const useSweep = create<SweepState>(() => ({
  page: null,
  sweep: rememberedSweep(),
  running: null,
  failure: null,
}));

function keep(sweep: Sweep): void {
  useSweep.setState({ sweep });
  writeSetting(SETTING, sweepToText(sweep));
}

export async function measureDevice(): Promise<void> {
  const job = startJob('bandwidth', { device: currentDevice() }, (event) => {
    const { sweep, running } = useSweep.getState();
    if (event.kind === 'sweep') useSweep.setState({ sweep: event.sweep });
    else if (event.kind === 'point' && sweep) {
      useSweep.setState({ sweep: { ...sweep, points: [...sweep.points, event.point] } });
    } else if (event.kind === 'progress' && running) {
      useSweep.setState({ running: { ...running, progress: event } });
    }
  });
  const progress = { label: 'Opening the device' };
  useSweep.setState({ page: 'device', failure: null, running: { progress, stop: job.stop } });
  const outcome = await job.outcome;
  useSweep.setState({ running: null, failure: outcome.ok ? null : outcome.failure });
  if (outcome.ok) keep(outcome.result);
}

export async function openSweep(): Promise<void> {
  const [path] = await api.chooseFiles({ title: 'Open a bandwidth sweep', filters: FILTERS });
  if (path === undefined) return;
  keep(parseSweep(await api.readText({ path })));
  useSweep.setState({ failure: null });
}

export async function saveSweep(sweep: Sweep): Promise<void> {
  const dialog = {
    title: 'Save the bandwidth sweep',
    name: 'device.bandwidth.json',
    filters: FILTERS,
  };
  await saveAs(dialog, sweepToText(sweep));
}
