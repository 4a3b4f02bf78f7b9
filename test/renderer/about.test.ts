import { expect, test } from 'vitest';
import { createHomeWithSessions } from '../core/app/service/fixtures.ts';
import { describeWindow, expectAccessible, openWindow, pollValue } from './harness.ts';

describeWindow('about', () => {
  test('shows the versions, and copies diagnostics that include an error of the page', async () => {
    const app = await openWindow(createHomeWithSessions(1), {
      browser: { permissions: ['clipboard-read', 'clipboard-write'] },
    });
    await app.scan();
    await app.navigateTo('Settings');
    await app.waitForText(`Node ${process.versions.node}`);
    const { releasesUrl } = await app.service.api.getAbout();
    expect(await app.getSection('About').getByRole('link').count()).toBe(releasesUrl ? 1 : 0);

    await app.page.evaluate(`dispatchEvent(new ErrorEvent('error', { error: new RangeError('Secret') }))`);
    await pollValue(() => app.service.api.getDiagnostics()).toContain('"source":"page","name":"RangeError"');
    await app.getButton('Copy diagnostics').click();
    await app.waitForText('Copied');
    const copiedText = await app.page.evaluate('navigator.clipboard.readText()');
    expect(copiedText).toMatch(/^DSH Vacuum .*"kind":"scan".*RangeError/s);
    expect(copiedText).not.toContain('Secret');
    await expectAccessible(app.page);
  });
});
