import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage, Server } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startUi } from '../../../cli/ui/start-ui.ts';
import { MAX_MESSAGE_BYTES } from '../../../core/app/service/connect-window.ts';
import { createHomeWithSessions } from '../../core/app/service/fixtures.ts';
import { createTempDirectory } from '../../support/homes.ts';
import { connectToServer } from './connect.ts';

async function startServer(port = 0) {
  const directory = createTempDirectory();
  const rendererDirectory = join(directory, 'renderer');
  mkdirSync(rendererDirectory);
  writeFileSync(join(rendererDirectory, 'index.html'), 'the window');
  writeFileSync(join(directory, 'private.txt'), 'private');
  const ui = await startUi({
    home: createHomeWithSessions(1),
    configDirectory: createTempDirectory(),
    rendererDirectory,
    port,
    listProcesses: async () => [],
  });
  onTestFinished(ui.close);
  const url = new URL(ui.url);

  return {
    url,
    createSingleUseUrl: ui.createSingleUseUrl,
    async get(path: string, options = {}) {
      const httpRequest = request({ host: url.hostname, port: url.port, path, ...options }).end();
      const [response] = (await once(httpRequest, 'response')) as [IncomingMessage];
      return { status: response.statusCode, headers: response.headers, body: await text(response) };
    },
    connect: (options = {}) => connectToServer(url, options),
  };
}

test('listens only on loopback, with a new token at each launch', async () => {
  const listen = vi.spyOn(Server.prototype, 'listen');
  const [one, other] = [await startServer(), await startServer()];
  expect((listen.mock.contexts[0] as Server).address()).toMatchObject({ address: '127.0.0.1' });
  expect(one.url.search).toMatch(/^\?token=[\w-]{43}$/);
  expect(other.url.search).not.toBe(one.url.search);
});

test('a client with the token receives responses and state updates', async () => {
  const { api, states } = await (await startServer()).connect();
  expect(await api.getState()).toMatchObject({ shell: 'browser', firstRun: true, homesFixed: true });
  expect((await api.scan()).files).toHaveLength(1);
  await vi.waitFor(() => expect(states.at(-1)).toMatchObject({ firstRun: false, job: null }));
});

test('rejects a connection with a missing or invalid token', async () => {
  const { url, connect } = await startServer();
  const invalidQueries = [
    '',
    '?token=',
    url.search.slice(0, -1),
    `${url.search}x`,
    `?token=${'a'.repeat(43)}`,
    `?token=${'%C3%A9'.repeat(43)}`,
  ];
  for (const query of invalidQueries) await expect(connect({ query })).rejects.toThrow('403');
});

test("the address on the browser's command line works once and holds no token", async () => {
  const { url, createSingleUseUrl, get } = await startServer();
  const { href, pathname } = new URL(createSingleUseUrl());
  expect(href).not.toContain(url.searchParams.get('token'));
  expect(await get(pathname)).toMatchObject({ status: 302, headers: { location: `/${url.search}` } });
  expect((await get(pathname)).status).toBe(404);
});

test('another origin, or none, is refused even with the token', async () => {
  const { url, connect } = await startServer();
  for (const origin of ['null', 'http://other.test', 'http://127.0.0.1', `https://${url.host}`]) {
    await expect(connect({ headers: { origin } })).rejects.toThrow('403');
  }
  await expect(connect({ headers: {} })).rejects.toThrow('403');
});

test('another host name is refused; a forwarded local port is not', async () => {
  const { url, get, connect } = await startServer();
  for (const host of [`other.test:${url.port}`, 'localhost.other.test', '127.0.0.1.other.test']) {
    expect(await get('/', { headers: { host } })).toMatchObject({ status: 403, body: '' });
    await expect(connect({ headers: { host, origin: `http://${host}` } })).rejects.toThrow('403');
  }
  const { api } = await connect({ headers: { host: 'localhost:9', origin: 'http://localhost:9' } });
  expect(await api.listSessions()).toEqual([]);
});

test('serves the page with a strict CSP, and no file outside the renderer directory', async () => {
  const { url, get } = await startServer();
  const { body, headers } = await get(`/${url.search}`);
  expect(body).toBe('the window');
  expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'x-content-type-options': 'nosniff' });
  const policy = headers['content-security-policy'];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).toContain(`connect-src ws://${url.host};`);
  expect(policy).not.toMatch(/unsafe|\*/);

  for (const path of ['/../private.txt', '/%2e%2e/private.txt', '/..%2fprivate.txt', '/%', '/%00']) {
    expect((await get(path)).status).toBe(404);
  }
  expect((await get('/', { method: 'POST' })).status).toBe(405);
});

test.each([
  ['vacuum', undefined, 'the request'],
  ['vacuum', { logs: 'all' }, 'logs'],
  ['vacuum', { logs: [{ home: '/home' }] }, 'logs.0.path'],
  ['forget', { logs: [], what: 'everything', dryRun: true }, 'dryRun'],
  ['readPage', { home: '/home', path: 'sessions/a', limit: 1e9 }, 'limit'],
  ['setPaused', { paused: 'no' }, 'paused'],
  ['scan', { shouldApply: true }, 'the request'],
  ['constructor', undefined, 'no method'],
  ['__proto__', undefined, 'no method'],
])('%s(%j) is refused, naming %s', async (method, argument, expectedMessage) => {
  const { api } = await (await startServer()).connect();
  await expect(api.$call(method as never, argument as never)).rejects.toEqual({
    code: 'bad-request',
    message: expect.stringContaining(expectedMessage),
  });
});

test('an invalid or oversized message closes only its own connection', async () => {
  const { connect } = await startServer();
  const otherClient = await connect();
  const messages = ['{', 'null', '{"t":"q","m":"scan"}', '['.repeat(1e6), ' '.repeat(MAX_MESSAGE_BYTES + 1)];
  const codes = [];
  for (const message of messages) {
    const { socket } = await connect();
    socket.send(message);
    codes.push((await once(socket, 'close'))[0]);
  }
  expect(codes).toEqual([1003, 1003, 1003, 1003, 1009]);
  expect(await otherClient.api.listSessions()).toEqual([]);
});

test('reports the number of a port in use', async () => {
  const { url } = await startServer();
  await expect(startServer(Number(url.port))).rejects.toThrow(`Port ${url.port} is in use`);
});
