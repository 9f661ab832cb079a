import { vi } from 'vitest';
import { inputError, toFailure } from '#core/base/errors.ts';
import { runSummary } from '#core/protocol/app/run-summary.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { STOPPED } from '../../platform/job-stream.ts';
import { TASKS } from '../../platform/worker/tasks.ts';
import { App } from '../app.ts';

const DEVICES = ['First', 'Second'].map((name, index) => ({
  index,
  name,
  type: 'cpu',
  platform: 'Fake',
  driver: '1',
}));

vi.stubGlobal('gc', () => undefined);

export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

/** A stream that the test fills. */
function channel() {
  const items = [];
  let wake = () => undefined;
  return {
    put(item) {
      items.push(item);
      wake();
    },
    async *read(signal?) {
      signal?.addEventListener('abort', () => wake());
      while (!signal?.aborted) {
        if (items.length > 0) yield items.shift();
        else await new Promise((resolve) => (wake = resolve));
      }
    },
  };
}

function kernelsIn(source) {
  return [...source.matchAll(/kernel void (\w+)\(([^)]*)\)/g)].map(([, name, args]) => ({
    name,
    args: [...args.matchAll(/(\w+)(?:,|$)/g)].map(([, name]) => ({ name })),
  }));
}

/**
 * Stands in for the main process and the disk, so it outlives an app that is launched over it.
 * Worker tasks are the real ones, run in this thread. Devices are listed and kernels are built at
 * once; any other job, and any that `held` names, waits in `jobs` for the test to play its part.
 */
export class FakeService {
  readonly files = new Map<string, string>();
  readonly settings = {};
  readonly summaries = new Map();
  readonly journals = new Map();
  readonly jobs = [];
  readonly held = new Set<string>();
  devices = DEVICES;
  machines = [];
  /** What the dialogs answer. */
  savePath = null;
  editsAnswer = 'cancel';
  /** What the window last said is unsaved. */
  unsaved = [];
  /** Reading a kept run waits for this. */
  disk = Promise.resolve();
  private readonly writers = [];
  private readonly watches = [];

  /** A new window, as after a restart or a crash. */
  launch(): App {
    const connection = { api: this.api, stream: (name, ...given) => this.streams[name](...given) };
    const runTask = (task, input, { signal, onUpdate } = {}) =>
      new Promise((resolve) => {
        signal?.addEventListener('abort', () => resolve(STOPPED));
        const report = (update) => signal?.aborted || onUpdate?.(update);
        (async () => TASKS[task](input, { ...connection, report }))().then(
          (result) => resolve({ ok: true, result }),
          (error) => resolve({ ok: false, failure: toFailure(error) }),
        );
      });
    const runs = [...this.summaries.values()]
      .reverse()
      .map((run) => (run.status === 'running' ? { ...run, status: 'stopped' } : run));
    const machines = this.machines.map((each) => ({ ...each, connection: { status: 'idle' } }));
    const folders = {
      samplesFolder: '/samples',
      capturesFolder: '/captures',
      examplesFolder: '/examples',
    };
    const startup = { ...folders, settings: { ...this.settings }, recentFiles: [], runs, machines };
    const app = new App({ ...connection, runTask, startup });
    app.start();
    return app;
  }

  /** The first job of that name that has started and not ended. */
  job(name) {
    return until(() => {
      const job = this.jobs.find((each) => each.name === name && !each.hasEnded);
      if (!job) throw new Error(`No ${name} job has started.`);
      return job;
    });
  }

  get running(): string[] {
    return this.jobs.filter(({ hasEnded }) => !hasEnded).map(({ name }) => name);
  }

  /** As another program would. Without a text, the file is deleted. */
  changeFile(path, text?): void {
    if (text === undefined) this.files.delete(path);
    else this.files.set(path, text);
    for (const watch of this.watches) if (watch.path === path) watch.put(null);
  }

  private read(path): string {
    if (!this.files.has(path)) throw inputError(`There is no file ${path}.`);
    return this.files.get(path);
  }

  private readonly api = {
    readText: async ({ path }) => this.read(path),
    saveText: async ({ path, text, basis }) => {
      const changedTo = this.files.get(path) ?? basis;
      if (changedTo !== basis) return { changedTo };
      this.changeFile(path, text);
      return null;
    },
    saveNewTexts: async (files) => files.forEach(({ path, text }) => this.changeFile(path, text)),
    /** Whatever is named in quotes, without `-I`. */
    findSources: async ({ path, edits }) => {
      const textOf = (file) => edits[file] ?? this.files.get(file);
      const named = new Set([path]);
      for (const file of named)
        for (const [, name] of textOf(file)?.matchAll(/"(\w+\.(?:cl|h))"/g) ?? [])
          named.add(pathBeside(file, name));
      const editable = [...named].filter((file) => textOf(file) !== undefined);
      return { editable, watched: [...named].filter((file) => !editable.includes(file)) };
    },
    writeFile: async ({ path, contents }) => this.changeFile(path, contents),
    beginWrite: async ({ path }) => this.writers.push({ path, pieces: [] }) - 1,
    write: async ({ writer, contents }) => void this.writers[writer].pieces.push(contents),
    endWrite: async ({ writer }) => {
      const { path, pieces } = this.writers[writer];
      this.changeFile(path, Buffer.concat(pieces).toString());
    },
    chooseSavePath: async ({ inputs = [] }) => {
      if (inputs.some(({ path }) => path === this.savePath)) throw inputError('It is an input.');
      return this.savePath;
    },
    askAboutUnsavedFiles: async () => this.editsAnswer,
    setUnsavedFiles: async (names) => void (this.unsaved = names),
    addRecentFile: async () => undefined,
    writeSetting: async ({ key, value }) => void (this.settings[key] = value),
    keepRun: async (run) => void this.summaries.set(run.id, runSummary.parse(run)),
    forgetRun: async ({ id }) => void this.summaries.delete(id),
    pathForRun: async ({ id }) => `/kept/${id}.json`,
    saveMachine: async (address) => this.machines.push(address) > 0,
    forgetMachine: async () => void (this.machines = []),
    stopJob: async ({ id }) => this.jobs.find((job) => job.id === id).onStop(),
  };

  private readonly streams = {
    appEvents: () => channel().read(),
    watchFile: ({ path }, signal) => {
      const watch = { path, ...channel() };
      this.watches.push(watch);
      return watch.read(signal);
    },
    readFile: ({ path }) =>
      this.fromDisk(() => [{ bytes: Buffer.from(this.read(path)), fileSize: 1 }]),
    replayJob: ({ id }) => this.fromDisk(() => [this.journals.get(id) ?? []]),
    job: (order) => this.startJob(order),
  };

  private async *fromDisk(read) {
    await this.disk;
    yield* read();
  }

  private startJob({ name, request, id, keep, host }) {
    const messages = channel();
    const journal = [];
    if (keep) this.journals.set(id, journal);
    const end = (outcome) => {
      job.hasEnded = true;
      job.emit({ kind: 'outcome', outcome });
    };
    const job = {
      ...{ name, request, id, host, hasEnded: false },
      emit(...events) {
        journal.push(...events);
        messages.put(events);
      },
      finish: (result) => end({ ok: true, result }),
      fail: (failure) => end({ ok: false, failure }),
      onStop: () => end(STOPPED),
    };
    this.jobs.push(job);
    if (name === 'devices' && !host) job.finish({ devices: this.devices, problems: [] });
    if (name === 'inspect' && !this.held.has(name)) {
      const { path, edits } = request.target;
      const kernels = kernelsIn(edits[path] ?? this.files.get(path) ?? '');
      job.finish({ programs: [{ name: 'main', kernels }], fileShapes: {} });
    }
    return messages.read();
  }
}

/** An app whose target is `/k/a.cl`, with that text, and built. */
export async function launchWith(source = 'kernel void a(global int* out, int n) {}') {
  const service = new FakeService();
  service.files.set('/k/a.cl', source);
  const app = service.launch();
  await app.workbench.open('/k/a.cl');
  await built(app);
  return { service, app };
}

export function built({ workbench }: App): Promise<void> {
  return until(() => {
    if (workbench.state.building) throw new Error('It is still building.');
  });
}
