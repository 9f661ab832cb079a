import { join } from 'node:path';
import { packageRoot } from '#system/installation/index.ts';

/** For tests that may start no sshd. All but ssh itself is real. */
export const SHELL_FOR_SSH = join(packageRoot, 'engine/machine/ssh/testing/shell-for-ssh.sh');
