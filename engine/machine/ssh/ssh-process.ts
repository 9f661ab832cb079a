/** The system's `ssh`, with the user's own configuration, and what its endings mean. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Failure } from '#core/base/errors.ts';
import type { MachineAddress } from '#core/protocol/machines.ts';

/** These undo only what a configuration may set for logging in by hand: a terminal, ports, a command. */
const OPTIONS = ['-T', '-x', '-o', 'ClearAllForwardings=yes', '-o', 'RemoteCommand=none'];
const SSH_FAILED = 255;
const NOT_FOUND = 127;

const CAUSES: [said: RegExp, cause: string, hint: string][] = [
  [
    /IDENTIFICATION HAS CHANGED/,
    'its key is not the one that ssh knows',
    'Ask its administrator whether the key was changed, before you mend known_hosts.',
  ],
  [
    /Host key verification failed/,
    'its key is not known, and was not accepted',
    'Connect to it once with ssh, and check the fingerprint that it shows.',
  ],
  [
    /Permission denied \(|Too many authentication failures/,
    'it refused the login',
    'Check the user’s name, and the key or the passphrase.',
  ],
  [/Could not resolve hostname/, 'no host has that name', 'Check its spelling, and the network.'],
  [
    /Connection refused/,
    'it refused the connection',
    'Check the port, and that sshd is running there.',
  ],
  [/timed out|No route to host|unreachable/, 'it does not answer', 'Check the network or the VPN.'],
];

/** With `askpass`, the variables that send ssh's questions elsewhere than to the terminal. */
export function startSsh(
  { destination, prefix = '' }: MachineAddress,
  askpass?: NodeJS.ProcessEnv,
): ChildProcessWithoutNullStreams {
  // ssh shares the terminal, to ask for a passphrase. It must outlive Ctrl+C there, to bring back
  // what was measured.
  const script = `trap '' INT QUIT HUP; ${process.env.CLSCOPE_SSH || 'exec ssh'} "$@"`;
  const words = [...OPTIONS, '--', destination, `${prefix} sh -s`.trim()];
  return spawn('/bin/sh', ['-c', script, 'clscope', ...words], {
    env: { ...process.env, ...askpass },
    detached: askpass !== undefined,
  });
}

/** Why the agent never spoke. `said` is the end of the standard error, which both sides write to. */
export function explainNoStart(
  { destination, prefix }: MachineAddress,
  status: number | null,
  said: string,
): Failure {
  const failure = { kind: 'machine', detail: said.trim() || undefined } as const;
  if (status === NOT_FOUND && /^clscope: .*not found/m.test(said)) {
    const hint = 'Install OpenSSH’s client (openssh-client), or set CLSCOPE_SSH to an ssh command.';
    return { ...failure, message: 'The ssh command was not found.', hint };
  }
  if (status === SSH_FAILED) {
    const [, cause, hint = `See whether "ssh ${destination}" works in a terminal.`] =
      CAUSES.find(([pattern]) => pattern.test(said)) ?? [];
    const message = `ssh could not connect to ${destination}${cause ? `: ${cause}` : ''}.`;
    return { ...failure, message, hint };
  }
  const ending = status === null ? 'ssh was killed' : `exit status ${status}`;
  return {
    ...failure,
    message: `clscope could not start on ${destination} (${ending}).`,
    hint: prefix
      ? `The prefix must run the command after it once, and pass on its input and output. Try "echo echo works | ${prefix} sh" there.`
      : 'Its shell must be able to run commands without a terminal, and its profile must not read input.',
  };
}
