/** An sshd on loopback, inside a bare Debian, with keys of its own. It needs root. */
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { ensureBareMachine } from '../../scripts/systems/another-machine.js';
import { inRoot } from '../../scripts/systems/debian-root.js';
import { Link } from './link.ts';

export const PASSPHRASE = 'open sesame é';
const GUEST = 1000;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function makeKey(path: string, passphrase = ''): string {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8');
}

/**
 * Its names: `box`; `far`, by way of `link`; `behind`, through `box` as a jump host; `locked`, whose
 * key has a passphrase; `stranger`, whose host key is not known; `impostor`, known by another; and `closed`.
 */
export class BareMachine {
  /** The guest's home folder, as this machine sees it. There it is /home/guest. */
  readonly home: string;
  readonly env: { CLSCOPE_SSH: string };
  link: Link;
  private sshd: ChildProcess;

  private constructor(
    readonly root: string,
    private readonly folder: string,
  ) {
    this.home = join(folder, 'home/guest');
    this.env = { CLSCOPE_SSH: `exec ssh -F '${join(folder, 'config')}'` };
  }

  static async start(): Promise<BareMachine> {
    const root = await ensureBareMachine();
    const machine = new BareMachine(root, mkdtempSync(join(root, 'srv/test-')));
    await machine.serve(await freePort());
    return machine;
  }

  /** Those of the guest, in this sshd's own namespace, by this machine's numbers. */
  processes(): { pid: number; command: string }[] {
    const namespace = readlinkSync(`/proc/${this.sshd.pid}/ns/pid_for_children`);
    return readdirSync('/proc').flatMap((pid) => {
      try {
        const isInside = /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/ns/pid`) === namespace;
        if (!isInside || !readFileSync(`/proc/${pid}/status`, 'utf8').includes(`Uid:\t${GUEST}`))
          return [];
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
        return command ? [{ pid: Number(pid), command }] : [];
      } catch {
        return [];
      }
    });
  }

  pidOf(part: string): number | undefined {
    return this.processes().find(({ command }) => command.includes(part))?.pid;
  }

  async stop(): Promise<void> {
    this.link.close();
    // Every process of its namespace goes with it.
    this.sshd.kill('SIGKILL');
    await once(this.sshd, 'close');
    rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }

  private async serve(port: number): Promise<void> {
    const { folder, root, home } = this;
    const [at, inside] = [(name: string) => join(folder, name), `/srv/${basename(folder)}`];
    this.link = await Link.to(port);
    const hostKey = makeKey(at('host-key'));
    writeFileSync(at('authorized'), makeKey(at('key')) + makeKey(at('locked-key'), PASSPHRASE));
    writeFileSync(at('known_hosts'), `box ${hostKey}impostor ${makeKey(at('other-key'))}`);
    writeFileSync(
      at('config'),
      `Host far\n Port ${this.link.port}
      Host behind\n ProxyJump box
      Host closed\n Port ${this.link.closingPort}
      Host stranger impostor\n CheckHostIP no
      Host stranger\n HostKeyAlias stranger
      Host impostor\n HostKeyAlias impostor
      Host locked\n IdentityFile "${at('locked-key')}"
      Host * !locked\n IdentityFile "${at('key')}"
      Host *\n HostName 127.0.0.1\n Port ${port}\n User guest\n HostKeyAlias box
       UserKnownHostsFile "${at('known_hosts')}"\n GlobalKnownHostsFile /dev/null
       IdentitiesOnly yes\n IdentityAgent none\n UpdateHostKeys no\n`,
    );
    writeFileSync(
      at('sshd_config'),
      `ListenAddress 127.0.0.1:${port}\nHostKey ${inside}/host-key\nPidFile none
      AuthorizedKeysFile /mnt/authorized\nPasswordAuthentication no\nChallengeResponseAuthentication no
      AllowUsers guest\nPermitOpen 127.0.0.1:${port}\n`,
    );
    mkdirSync(home, { recursive: true });
    execFileSync('chown', [`${GUEST}:${GUEST}`, home]);
    const script = `
      mount --bind ${inside}/home /home
      mount -t tmpfs tmpfs /tmp
      mount -t tmpfs -o mode=755 tmpfs /mnt
      cp ${inside}/authorized /mnt
      mkdir /mnt/noexec /mnt/small
      mount -t tmpfs -o noexec tmpfs /mnt/noexec
      mount -t tmpfs -o size=8m tmpfs /mnt/small
      exec /usr/sbin/sshd -D -e -f ${inside}/sshd_config`;
    this.sshd = spawn(...inRoot(root, ['sh', '-ec', script]), {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let log = '';
    await new Promise((resolve, reject) => {
      this.sshd.once('close', () => reject(new Error(`sshd ended: ${log}`)));
      createInterface(this.sshd.stderr).on('line', (line) => {
        log += `${line}\n`;
        if (line.startsWith('Server listening')) resolve(null);
      });
    });
  }
}
