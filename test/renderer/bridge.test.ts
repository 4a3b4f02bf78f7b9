import { expect, onTestFinished, test } from 'vitest';
import { connectWindow, type WindowConnection } from '../../core/app/service/connect-window.ts';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { describeWindow, openWindow } from './harness.ts';

describeWindow("the window over a bridge like Electron's", () => {
  test('needs no socket, and shows the view that the tray requests', async () => {
    const home = createTempHome();
    makeLog(home, 'small', { title: 'Alpha' });
    const sockets: string[] = [];
    let connection!: WindowConnection;
    const app = await openWindow(home, {
      async beforeLoad(page, service) {
        page.on('websocket', (socket) => sockets.push(socket.url()));
        connection = connectWindow(service, (message) => {
          page.evaluate(`deliver(${JSON.stringify(message)})`).catch(() => {});
        });
        await page.exposeFunction('post', connection.receive);
        await page.addInitScript(
          'dshVacuum = { post: (message) => post(message), onMessage: (listener) => (deliver = listener) }',
        );
      },
    });
    onTestFinished(connection.close);

    await app.scan();
    await app.getRow('Alpha').click();
    await app.getSection('Conversation').waitFor();
    connection.showView('settings');
    await app.page.getByRole('heading', { name: 'Settings' }).waitFor();
    expect(sockets).toEqual([]);
  });
});
