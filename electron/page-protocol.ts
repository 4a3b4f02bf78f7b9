import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { protocol } from 'electron';
import { lookup as lookupMimeType } from 'mrmime';
import { ignoreNotFound } from '../core/base/errors/system-errors.ts';
import { createPageHeaders } from '../core/app/protocol/page-headers.ts';
import { RENDERER_DIRECTORY } from './bundle-paths.ts';

const SCHEME = 'dshv';
export const PAGE_ORIGIN = `${SCHEME}://app`;

/** Must be called before the app is ready. Unlike `file:`, a custom scheme cannot reach other files. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // URL parsing resolves dot segments and the rest is never decoded, so the path stays in RENDERER_DIRECTORY.
    const { pathname } = new URL(url);
    const mimeType = lookupMimeType(pathname);
    const body = mimeType && (await ignoreNotFound(readFile(join(RENDERER_DIRECTORY, pathname))));
    if (!body) return new Response(null, { status: 404 });
    return new Response(body, { headers: { ...createPageHeaders(), 'Content-Type': mimeType } });
  });
}
