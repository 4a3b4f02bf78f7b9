import { once } from 'node:events';
import { WebSocket } from 'ws';
import { createClient } from '../../core/app/service/client.ts';

/** By default, sends the same token and origin as the page at `url`. */
export async function connectToServer(
  url: URL,
  { query = url.search, headers = { origin: url.origin } as object } = {},
) {
  const socket = new WebSocket(`ws://${url.host}/rpc${query}`, { headers: { ...headers } });
  await once(socket, 'open');
  const onMessage = (listener) => void socket.on('message', (data) => listener(String(data)));
  return { socket, ...createClient({ post: (message) => socket.send(message), onMessage }) };
}
