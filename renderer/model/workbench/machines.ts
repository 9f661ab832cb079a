import type { Failure } from '#core/base/errors.ts';
import type { AppEvent } from '#core/protocol/app/service.ts';
import type { KnownMachine, MachineAddress } from '#core/protocol/machines.ts';
import type { DeviceListing } from '#core/workload/device/model.ts';
import type { Context } from '../base/context.ts';
import { Store } from '../base/store.ts';

export interface OtherMachine extends KnownMachine {
  /** Null until it has been asked. It outlasts the connection, which the next job makes again. */
  listing: DeviceListing | null;
  isListing: boolean;
  /** Known once it has been connected to. */
  homeFolder?: string;
  /** Why the last listing failed. */
  failure: Failure | null;
}

export type OpenQuestion = Extract<AppEvent, { kind: 'ssh-asks' }>;

interface MachinesState {
  all: OtherMachine[];
  /** Oldest first. */
  questions: OpenQuestion[];
  /** The one that the dialog changes. Null where it adds one. */
  editing: MachineAddress | null;
}

const UNASKED = { listing: null, isListing: false, failure: null };

function homeIn({ connection }: Pick<KnownMachine, 'connection'>): { homeFolder?: string } {
  return connection.status === 'connected' ? { homeFolder: connection.homeFolder } : {};
}

/** The machines that the user has added, and what each has said of its devices. */
export class Machines extends Store<MachinesState> {
  private readonly listings = new Map<string, AbortController>();

  constructor(private readonly context: Context) {
    const all = context.startup.machines.map((machine) => ({
      ...machine,
      ...UNASKED,
      ...homeIn(machine),
    }));
    super(context.changes, { all, questions: [], editing: null });
  }

  at(destination: string | undefined): OtherMachine | undefined {
    return this.state.all.find((machine) => machine.destination === destination);
  }

  showDialog(editing: MachineAddress | null = null): void {
    this.set({ editing });
    this.context.layout.showDialog('machine');
  }

  /** Adds it, or changes its prefix. False where the user declines to have the prefix run. */
  async save(address: MachineAddress): Promise<boolean> {
    if (!(await this.context.api.saveMachine(address))) return false;
    const saved: OtherMachine = { ...address, connection: { status: 'idle' }, ...UNASKED };
    const known = this.at(address.destination);
    const { all } = this.state;
    this.set({ all: known ? all.map((each) => (each === known ? saved : each)) : [...all, saved] });
    return true;
  }

  async remove(destination: string): Promise<void> {
    this.listings.get(destination)?.abort();
    this.set({ all: this.state.all.filter((machine) => machine.destination !== destination) });
    await this.context.api.forgetMachine({ destination });
  }

  /** Connects if need be. It replaces a listing that is under way. */
  async list(host: string): Promise<void> {
    const stopper = new AbortController();
    this.listings.get(host)?.abort();
    this.listings.set(host, stopper);
    this.update(host, { isListing: true, failure: null });
    const outcome = await this.context.jobs.run('devices', {}, { host, signal: stopper.signal });
    if (this.listings.get(host) !== stopper) return;
    const failure = outcome.ok || outcome.failure.kind === 'cancelled' ? null : outcome.failure;
    this.update(host, {
      isListing: false,
      failure,
      ...(outcome.ok && { listing: outcome.result }),
    });
  }

  disconnect(destination: string): Promise<unknown> {
    return this.context.api.disconnectMachine({ destination });
  }

  /** Null gives up the connection. */
  answer({ id }: OpenQuestion, answer: string | null): Promise<unknown> {
    this.hear({ kind: 'ssh-answered', id });
    return this.context.api.answerSsh({ id, answer });
  }

  hear(event: Extract<AppEvent, { kind: 'connection' | 'ssh-asks' | 'ssh-answered' }>): void {
    if (event.kind === 'connection')
      return this.update(event.destination, { connection: event.connection, ...homeIn(event) });
    const others = this.state.questions.filter(({ id }) => id !== event.id);
    this.set({ questions: event.kind === 'ssh-asks' ? [...others, event] : others });
  }

  private update(destination: string, change: Partial<OtherMachine>): void {
    const all = this.state.all.map((machine) =>
      machine.destination === destination ? { ...machine, ...change } : machine,
    );
    this.set({ all });
  }
}
