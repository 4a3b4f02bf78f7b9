import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { startUi, type Ui } from '../../cli/ui/start-ui.ts';
import type { Service } from '../../core/app/service/service.ts';
import { NO_THRESHOLD_SETTINGS } from '../core/app/service/fixtures.ts';
import { chromiumPath, isChromiumMissing } from '../support/chromium.ts';
import { createTempDirectory } from '../support/homes.ts';

const DSH_PROCESSES = [{ pid: 4242, command: ['/opt/DSH Desktop'] }];
const WEEK_MS = 7 * 86_400_000;
const TIMEOUT_MS = 30_000;
/** A scan of 5,000 logs shares the CPU with the other suites. */
const SCAN_TIMEOUT_MS = 100_000;

let browser: Browser;

/** Defines a suite that tests the window built into dist/. Skipped without Chromium. */
export function describeWindow(name: string, tests: () => void) {
  describe.skipIf(isChromiumMissing)(name, () => {
    beforeAll(async () => void (browser = await chromium.launch({ executablePath: chromiumPath })));
    afterAll(() => browser.close());
    tests();
  });
}

interface Options {
  settings?: object;
  /** The content of the settings file. Overrides `settings`. */
  settingsText?: string;
  /** The language of the system and, unless `browser` has another, of the browser. */
  locale?: string;
  dshRunning?: boolean;
  browser?: BrowserContextOptions;
  beforeLoad?(page: Page, service: Service): Promise<void>;
}

/** Starts the real service on `home` and opens a page. A script error or cross-origin request fails the test. */
export async function openWindow(home: string, options: Options = {}) {
  const configDirectory = createTempDirectory('config');
  const downloadsDirectory = createTempDirectory('downloads');
  const settingsFile = join(configDirectory, 'config.json');
  writeFileSync(
    settingsFile,
    options.settingsText ?? JSON.stringify({ ...NO_THRESHOLD_SETTINGS, homes: [home], ...options.settings }),
  );

  const machine = { dshRunning: options.dshRunning ?? false, clockOffsetMs: 0 };
  let jobGate: PromiseWithResolvers<void> | undefined;
  const ui: Ui = await startUi({
    configDirectory,
    downloadsDirectory,
    rendererDirectory: process.env.BUILT_WINDOW,
    locale: options.locale ?? 'en-US',
    async listProcesses() {
      if (jobGate && ui.service.getState().job?.progress.filesTotal) await jobGate.promise;
      return machine.dshRunning ? DSH_PROCESSES : [];
    },
    now: () => Date.now() + machine.clockOffsetMs,
  });
  let stopping: Promise<void> | undefined;
  const stopService = () => (stopping ??= ui.close());

  const page = await browser.newPage({
    viewport: { width: 1120, height: 740 },
    reducedMotion: 'reduce',
    locale: options.locale ?? 'en-US',
    ...options.browser,
  });
  page.setDefaultTimeout(TIMEOUT_MS);
  const pageErrors: string[] = [];
  page.on('pageerror', (error) => pageErrors.push(String(error)));
  // Chromium reports here whatever the content security policy had to block.
  page.on('console', (message) => message.type() === 'error' && !stopping && pageErrors.push(message.text()));
  page.on('dialog', (dialog) => pageErrors.push(`${dialog.type()}: ${dialog.message()}`));
  await page.route(
    (url) => url.origin !== new URL(ui.url).origin,
    (route) => {
      pageErrors.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  onTestFinished(async () => {
    jobGate?.resolve();
    await page.close();
    await stopService();
    expect(pageErrors).toEqual([]);
  });
  await options.beforeLoad?.(page, ui.service);
  await page.goto(ui.url);

  const getButton = (name: string | RegExp, within: Page | Locator = page) =>
    within.getByRole('button', { name, exact: true });
  const waitUntilIdle = () => pollValue(() => ui.service.getState().job).toBeNull();
  return {
    page,
    machine,
    service: ui.service,
    settingsFile,
    downloadsDirectory,
    stopService,
    getButton,
    dialog: page.getByRole('dialog'),
    rows: page.locator('[role=row][data-index]'),
    getRow: (title: string) => page.getByRole('row').filter({ hasText: title }),
    getSection: (name: string) => page.getByRole('region', { name, exact: true }),
    waitForText: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    navigateTo: (name: string) => page.getByRole('navigation').getByRole('button', { name }).click(),
    /** Returns the value of the statistic or sidebar fact named `label`, with ordinary spaces. */
    readFigure: async (label: string) =>
      (await page.locator(`dt:text-is("${label}"):visible + dd`).innerText()).replaceAll('\u00a0', ' '),
    async advanceOneWeek() {
      machine.clockOffsetMs += WEEK_MS;
      await ui.service.wake();
    },
    /** Presses the toolbar's Vacuum button for `count` sessions, and confirms. */
    async vacuumSessions(count: number) {
      await getButton(new RegExp(`^Vacuum ${count} sessions?$`)).click();
      await getButton('Vacuum', page.getByRole('dialog')).click();
    },
    /** Blocks the process listing that precedes each swap, which pauses the job. Returns the resume function. */
    pauseJobAtFirstSwap: () => (jobGate = Promise.withResolvers()).resolve,
    /** Starts the scan from the welcome page and waits until it ends. */
    async scan() {
      await page.locator('.welcome footer button').click();
      await pollValue(() => ui.service.getState().scannedAt, SCAN_TIMEOUT_MS).not.toBeNull();
      await waitUntilIdle();
    },
  };
}

export type AppWindow = Awaited<ReturnType<typeof openWindow>>;

export const pollValue = <Value>(read: () => Value, timeout = TIMEOUT_MS) =>
  expect.poll(read, { timeout, interval: 25 });

export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ['violations'] })`);
  expect(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
}
