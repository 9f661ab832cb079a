import { inputError } from '#core/base/errors.ts';
import type { AppEvent } from '#core/protocol/app/service.ts';
import { machineAddress, type KnownMachine, type MachineAddress } from '#core/protocol/machines.ts';
import { thisMachineKeptReady, type Machine } from '#engine/machine/machine.ts';
import type { Ask } from '#engine/machine/ssh/askpass.ts';
import { SshMachine } from '#engine/machine/ssh/ssh-machine.ts';
import type { Service } from '../gateway.ts';
import type { SettingsFile } from '../settings-file.ts';

type Calls = 'saveMachine' | 'forgetMachine' | 'disconnectMachine' | 'answerSsh';
type Asked = Extract<AppEvent, { kind: 'ssh-asks' }>;

/** The machines that the user has added. The page can start a job on these, and on no other. */
export class Machines {
  private readonly here = thisMachineKeptReady();
  private readonly all = new Map<string, SshMachine>();
  private readonly questions = new Map<number, [Asked, (answer: string | null) => void]>();
  private lastQuestion = 0;

  constructor(
    private readonly settings: Pick<SettingsFile, 'values' | 'change'>,
    private readonly tell: (event: AppEvent) => void,
    private readonly confirmPrefix: (address: MachineAddress) => Promise<boolean>,
  ) {
    for (const kept of settings.values.machines) {
      const address = machineAddress.safeParse(kept).data;
      if (address) this.add(address);
    }
  }

  readonly service: Pick<Service, Calls> = {
    saveMachine: async (address) => {
      // A prefix is a command, so the page's word for it is not enough.
      if (address.prefix && !(await this.confirmPrefix(address))) return false;
      this.all.get(address.destination)?.disconnect();
      this.add(address);
      this.keep();
      return true;
    },
    forgetMachine: ({ destination }) => {
      this.all.get(destination)?.disconnect();
      this.all.delete(destination);
      this.keep();
    },
    disconnectMachine: ({ destination }) => this.all.get(destination)?.disconnect(),
    answerSsh: ({ id, answer }) => this.questions.get(id)?.[1](answer),
  };

  readonly at = (host: string | undefined): Machine => {
    const machine = host === undefined ? this.here : this.all.get(host);
    if (machine) return machine;
    throw inputError(`${host} is not among your machines.`, 'Add it again in the Devices view.');
  };

  /** For a page that has just loaded, which is also asked again what is still unanswered. */
  list(): KnownMachine[] {
    for (const [asked] of this.questions.values()) this.tell(asked);
    return [...this.all.values()].map(({ address, state }) => ({ ...address, connection: state }));
  }

  disconnectAll(): void {
    for (const machine of this.all.values()) machine.disconnect();
  }

  private add(address: MachineAddress): void {
    const { destination } = address;
    const ask: Ask = (question, over) =>
      new Promise((resolve) => {
        const id = ++this.lastQuestion;
        const asked = { kind: 'ssh-asks', id, destination, question } as const;
        const answer = (text: string | null): void => {
          // Without this, ssh would only ask the next question.
          if (text === null) machine.disconnect();
          resolve(text);
        };
        this.questions.set(id, [asked, answer]);
        over.addEventListener('abort', () => {
          this.questions.delete(id);
          this.tell({ kind: 'ssh-answered', id });
        });
        this.tell(asked);
      });
    const machine: SshMachine = new SshMachine(address, {
      ask,
      onState: (connection) => this.tell({ kind: 'connection', destination, connection }),
    });
    this.all.set(destination, machine);
  }

  private keep(): void {
    this.settings.change({ machines: [...this.all.values()].map(({ address }) => address) });
  }
}
