import type { WebContents } from 'electron';
import { connectWindow, type WindowConnection } from '../core/app/service/connect-window.ts';
import type { Service } from '../core/app/service/service.ts';
import { IPC_CHANNEL } from './channel.ts';
import { PAGE_ORIGIN } from './page-protocol.ts';

/** Connects `contents` to `service`. Accepts messages only from its top frame at `PAGE_ORIGIN`. */
export function connectContents(service: Service, contents: WebContents): WindowConnection {
  const connection = connectWindow(service, (message) => {
    if (!contents.isDestroyed()) contents.send(IPC_CHANNEL, message);
  });
  contents.ipc.on(IPC_CHANNEL, ({ senderFrame }, message: unknown) => {
    if (senderFrame?.origin === PAGE_ORIGIN && senderFrame.parent === null) connection.receive(message);
  });
  contents.once('destroyed', () => connection.close());
  return connection;
}
