/// <reference lib="dom" />
/** Gives the page nothing to call: it only passes on ports, and the files that the user drops. */
import { ipcRenderer, webUtils } from 'electron';
import { CHANNELS } from '#core/protocol/app/channels.ts';

window.addEventListener('message', ({ source, data, ports }) => {
  if (source === window && data === CHANNELS.connect) {
    ipcRenderer.postMessage(CHANNELS.connect, null, [...ports]);
  }
});

// A drop grants access to the files, so it is taken here, where the page cannot make one up.
window.addEventListener(
  'drop',
  (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (!event.isTrusted || files.length === 0) return;
    event.preventDefault();
    // The editor would otherwise paste the file's text.
    event.stopPropagation();
    const paths = files.map((file) => webUtils.getPathForFile(file)).filter(Boolean);
    ipcRenderer.send(CHANNELS.drop, paths);
  },
  { capture: true },
);
