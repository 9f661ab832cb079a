import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** On Linux the tests get a display of their own, so that they never take the user's focus. */
export default async function startDisplay(): Promise<() => void> {
  if (process.platform !== 'linux') return () => undefined;
  const options = ['-displayfd', '1', '-screen', '0', '3840x2200x24', '-nolisten', 'tcp'];
  const server = spawn('Xvfb', options, { stdio: ['ignore', 'pipe', 'ignore'] });
  await once(server, 'spawn');
  const [number] = await once(server.stdout, 'data');
  process.env.DISPLAY = `:${String(number).trim()}`;
  delete process.env.WAYLAND_DISPLAY;
  return () => void server.kill();
}
