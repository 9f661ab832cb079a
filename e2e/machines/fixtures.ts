import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { PROGRAMS } from '#engine/machine/recording/testing/compile.ts';
import { portableTools } from '../../scripts/setup/portable.js';
import { expect, test as base } from '../support/fixtures.ts';
import { BareMachine } from './bare-machine.ts';

export const test = base.extend<object, { machine: BareMachine }>({
  machine: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern.
    async ({}, use) => {
      const machine = await BareMachine.start();
      await use(machine);
      await machine.stop();
    },
    { scope: 'worker' },
  ],
});

/** Builds one of the recorder's test programs into the guest's home, for that older system. */
export function installProgram({ home, root }: BareMachine, name: string): void {
  const { c, headers } = portableTools()!;
  const loader = execFileSync('find', [join(root, 'usr/lib'), '-name', 'libOpenCL.so.1']);
  const source = join(PROGRAMS, `${name}.c`);
  const flags = ['-g', '-O1', '-pthread', `-I${headers}`, '-Wl,--allow-shlib-undefined', '-ldl'];
  execFileSync(c, [source, String(loader).trim(), ...flags, '-o', join(home, name)]);
}

/** But for sshd's own, which waits on a silent link for as long as TCP does. */
export async function expectNoProcess(machine: BareMachine): Promise<void> {
  const others = () => machine.processes().filter(({ command }) => !command.startsWith('sshd:'));
  await expect.poll(others).toEqual([]);
}

export { expect };
