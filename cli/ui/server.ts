import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { type WebSocket, WebSocketServer } from 'ws';
import { getErrorCode } from '../../core/base/errors/system-errors.ts';
import { connectWindow, MAX_MESSAGE_BYTES } from '../../core/app/service/connect-window.ts';
import { createPageHeaders } from '../../core/app/protocol/page-headers.ts';
import type { Service } from '../../core/app/service/service.ts';
import { CommandError } from '../command-error.ts';

const LOOPBACK = '127.0.0.1';
/** Allows any port, since an SSH tunnel may change it. Rejects other host names to prevent DNS rebinding. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d{1,5})?$/;
const UNSUPPORTED_DATA = 1003;

const createSecret = (): string => randomBytes(32).toString('base64url');

export interface UiServer {
  /** Includes the access token. */
  readonly url: string;
  /** Returns a URL that redirects to `url` once. Use it on a browser's command line, which other users can read. */
  createSingleUseUrl(): string;
  close(): Promise<void>;
}

/** Static files need no authentication. Private data is sent only over the WebSocket, which requires the token. */
export async function serveWindow(
  service: Service,
  rendererDirectory: string,
  port: number,
): Promise<UiServer> {
  const token = createSecret();
  const singleUsePaths = new Set<string | undefined>();
  const serveFile = sirv(rendererDirectory);

  const server = createServer((request, response) => {
    if (!hasLoopbackHost(request)) return void response.writeHead(403).end();
    response.setHeaders(new Map(Object.entries(createPageHeaders(`ws://${request.headers.host}`))));
    if (request.method !== 'GET' && request.method !== 'HEAD') return void response.writeHead(405).end();
    if (singleUsePaths.delete(request.url))
      return void response.writeHead(302, { Location: `/?token=${token}` }).end();
    serveFile(request, response);
  });
  await listenOnLoopback(server, port);

  const sockets = new WebSocketServer({
    server,
    path: '/rpc',
    maxPayload: MAX_MESSAGE_BYTES,
    verifyClient: ({ req }, callback) => callback(isSameOrigin(req) && hasToken(req, token), 403),
  });
  sockets.on('connection', (socket) => attachSocket(service, socket));

  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/?token=${token}`,
    createSingleUseUrl() {
      const path = `/open/${createSecret()}`;
      singleUsePaths.add(path);
      return origin + path;
    },
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      sockets.close();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function listenOnLoopback(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    if (getErrorCode(error) !== 'EADDRINUSE') throw error;
    throw new CommandError(
      `Port ${port} is in use. Choose another with --port, or omit --port to use a free one.`,
      {
        cause: error,
      },
    );
  }
}

function attachSocket(service: Service, socket: WebSocket): void {
  const connection = connectWindow(service, (message) => socket.send(message));
  socket.on('message', (data) => {
    if (!connection.receive(String(data))) socket.close(UNSUPPORTED_DATA, 'Invalid RPC message');
  });
  // After an error, `ws` closes the socket with the matching close code.
  socket.on('error', () => undefined);
  socket.on('close', () => connection.close());
}

function hasLoopbackHost({ headers }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(headers.host ?? '');
}

function isSameOrigin(request: IncomingMessage): boolean {
  return hasLoopbackHost(request) && request.headers.origin === `http://${request.headers.host}`;
}

function hasToken({ url = '' }: IncomingMessage, token: string): boolean {
  const receivedToken = Buffer.from(new URLSearchParams(url.split('?')[1]).get('token') ?? '');
  return receivedToken.length === token.length && timingSafeEqual(receivedToken, Buffer.from(token));
}
