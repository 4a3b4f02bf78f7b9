import { expect, test, vi } from 'vitest';
import { createCancellableEvent, createFakeElectron } from './fake-electron.ts';

test('the releases page is the only URL that opens, and it opens in the system browser', async () => {
  const { electron, desktop } = createFakeElectron({});
  vi.doMock('electron', () => electron);
  vi.doMock('../../package.json', () => ({ default: { repository: 'https://github.com/owner/name' } }));
  (await import('../../electron/page-restrictions.ts')).restrictPages();
  const contents = { on: vi.fn(), setWindowOpenHandler: vi.fn() };
  electron.app.emit('web-contents-created', createCancellableEvent(), contents);
  const [openHandler] = contents.setWindowOpenHandler.mock.lastCall!;

  const releasesUrl = 'https://github.com/owner/name/releases';
  for (const url of ['https://example.com/', `${releasesUrl}?query`, releasesUrl])
    expect(openHandler({ url })).toEqual({ action: 'deny' });
  expect(desktop.openedUrls).toEqual([releasesUrl]);
});
