import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol } from 'electron';

const SCHEME = 'clscope';
export const PAGE_URL = `${SCHEME}://app/index.html`;

const HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    // The editor and the dialogs make style elements as they run.
    "style-src 'self' 'unsafe-inline'",
    "font-src 'self'",
    "img-src 'self' blob: data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'X-Content-Type-Options': 'nosniff',
};

const CONTENT_TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.woff2': 'font/woff2',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

/** Must run before the app is ready. */
export function registerAppScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

export function serveApp(folder: string): void {
  // Node loads these classes on first use, in some 40 ms that the page need not wait for.
  setImmediate(() => void new Response(new Request(PAGE_URL).url).arrayBuffer());
  protocol.handle(SCHEME, async ({ url }) => {
    // Parsing has resolved every `..`, and the path is never decoded, so it stays in the folder.
    const { pathname } = new URL(url);
    const type = CONTENT_TYPES[extname(pathname)];
    const body = type && (await readFile(join(folder, pathname)).catch(() => null));
    return body
      ? new Response(body, { headers: { ...HEADERS, 'Content-Type': type } })
      : new Response(null, { status: 404 });
  });
}
