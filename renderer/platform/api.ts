import { CHANNELS } from '#core/protocol/app/channels.ts';
import { connectionOver } from './connection.ts';

/** A new line to the main process, by way of the preload script. */
export function openPort(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  window.postMessage(CHANNELS.connect, location.origin, [port2]);
  return port1;
}

export const { api, stream } = connectionOver(openPort());

export const startup = await api.start();
