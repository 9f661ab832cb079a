import { expect, test } from 'vitest';
import { choiceOf, isDestination, splitChoice } from './machines.ts';

test.each(['gpu-box', 'me@gpu-box.example', 'josé@dom@box', 'ssh://me@[::1]:2222', 'fe80::1%eth0'])(
  '%s is a destination, and names a device',
  (host) => {
    expect(isDestination(host)).toBe(true);
    expect(splitChoice(choiceOf({ index: 2, host }))).toEqual({ device: '2', host });
  },
);

test.each(['', '-v', 'me@-v', 'ssh://-v', 'box -p 22', 'a;b', '$(a)', '`a`', "a'b", 'box\n'])(
  '%j is not',
  (text) => expect(isDestination(text)).toBe(false),
);
