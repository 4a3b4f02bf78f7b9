/** The heavy pages in Chromium, on a vacuumed home: the time until each shows its content, and its longest task. */
import { chromium, type Page } from 'playwright-core';
import { chromiumPath } from '../../test/support/chromium.ts';
import { type Bench, summarizeRuns } from './support/bench.ts';
import { startUiProcess } from './support/ui-process.ts';

const TIMEOUT_MS = 120_000;
const SESSION_ROW = '[role=row][data-index]';
const OBSERVE_LONG_TASKS = `
  globalThis.maxTaskMs = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) maxTaskMs = Math.max(maxTaskMs, duration);
  }).observe({ type: 'longtask' });`;
const NEXT_FRAME = 'new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))';

/** Each action, with a selector for the content that it shows. */
function listActions(
  page: Page,
  url: string,
): [name: string, act: () => Promise<unknown>, selector: string][] {
  const openPage = (name: string) => () => page.locator(`nav button[title="${name}"]`).click();
  return [
    ['load Sessions', () => page.goto(url), SESSION_ROW],
    ['sort by title', () => page.locator('[role=columnheader] button').first().click(), SESSION_ROW],
    ['filter by text', () => page.locator('.toolbar input[type=search]').fill('task'), SESSION_ROW],
    ['Kept files', openPage('Kept files'), '.item-list .item'],
    ['History', openPage('History'), '.run'],
    ["a run's files", () => page.locator('.run summary').first().click(), '.run details .item'],
    ['Space', openPage('Space'), '.treemap .tile'],
    ['Sessions again', openPage('Sessions'), SESSION_ROW],
    ['open a session', () => page.locator(SESSION_ROW).first().click(), 'article.message'],
  ];
}

async function measurePages(url: string) {
  await using browser = await chromium.launch({ executablePath: chromiumPath });
  const page = await browser.newPage({ viewport: { width: 1120, height: 740 }, locale: 'en-US' });
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.addInitScript(OBSERVE_LONG_TASKS);
  const devTools = await page.context().newCDPSession(page);
  const measurements = new Map<string, { ms: number; maxTaskMs: number; peakMB: number }>();
  for (const [name, act, selector] of listActions(page, url)) {
    await page.evaluate('globalThis.maxTaskMs = 0');
    const started = performance.now();
    await act();
    await page.waitForFunction((query) => document.querySelector(query), selector);
    await page.evaluate(NEXT_FRAME);
    const ms = performance.now() - started;
    const { usedSize } = await devTools.send('Runtime.getHeapUsage');
    measurements.set(name, {
      ms,
      maxTaskMs: await page.evaluate('maxTaskMs'),
      peakMB: Math.round(usedSize / 1e6),
    });
  }
  return measurements;
}

export default async function (bench: Bench) {
  if (!chromiumPath) return console.log('Skipped: no Chromium on PATH or in CHROME_PATH.');
  for (const input of bench.selectInputs('v4 home', '2000 v4 sessions', '20000 v4 sessions')) {
    const runs = await bench.withHome(input, async (home) => {
      bench.runCli(home, 'vacuum', '--all', '--yes');
      await using ui = await startUiProcess(home);
      await ui.api.updateSettings({ language: 'en' });
      await ui.api.scan();
      return await bench.repeat(() => measurePages(ui.url));
    });
    for (const action of runs[0]!.keys()) {
      const samples = runs.map((run) => run.get(action)!);
      const { ms, peakMB } = summarizeRuns(samples);
      const maxTaskMs = Math.max(...samples.map((sample) => sample.maxTaskMs));
      bench.rows.push({
        input,
        action,
        time: `${ms.toFixed(0)} ms`,
        // Chromium reports no shorter task.
        "the page's longest task": maxTaskMs > 0 ? `${maxTaskMs.toFixed(0)} ms` : 'under 50 ms',
        "the page's heap": `${peakMB} MB`,
      });
    }
  }
}
