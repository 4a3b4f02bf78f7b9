/** Regenerates the screenshots in docs/images/: `npm run build && node test/renderer/screenshots.ts`. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { startUi } from '../../cli/ui/start-ui.ts';
import { chromiumPath } from '../support/chromium.ts';
import { createTempDirectory } from '../support/homes.ts';
import { writeV4Session } from './sessions.ts';

const SESSIONS: [english: string, chinese: string, project: string, turns: number, daysAgo: number][] = [
  ['Move checkout to the new payments API', '把结算流程迁移到新的支付接口', 'storefront', 160, 1],
  ['Why is the nightly import so slow?', '排查夜间导入任务变慢的原因', 'data-pipeline', 110, 3],
  ['Split the billing module into services', '把计费模块拆分为独立服务', 'billing', 70, 5],
  ['Find every caller of the old API', '查找旧接口的所有调用方', 'storefront', 50, 1],
  ['Upgrade the build to Vite', '将构建工具升级到 Vite', 'admin-console', 40, 19],
  ['Backfill missing order totals', '补全缺失的订单金额', 'data-pipeline', 24, 26],
  ['Add dark mode to the dashboard', '为仪表盘添加深色模式', 'admin-console', 16, 33],
  ['Review the refund edge cases', '梳理退款的边界情况', 'billing', 10, 41],
  ['Write the release notes', '撰写版本发布说明', 'storefront', 2, 48],
  ['Explain this regular expression', '解释这个正则表达式', 'billing', 1, 60],
];

const VACUUMED = ['Why is the nightly import so slow?', 'Upgrade the build to Vite'];
/** A subagent of the first session. */
const SUBAGENT = 'Find every caller of the old API';

function populateHome(home: string, language: string) {
  let parentSession: string | undefined;
  return SESSIONS.map(([english, chinese, project, turns, daysAgo], index) => {
    const { id } = writeV4Session(home, index + 1, language === 'en' ? english : chinese, {
      turns,
      cwd: `/work/${project}`,
      lastUsedAt: Date.now() - daysAgo * 86_400_000,
      header: english === SUBAGENT ? { origin: 'subagent', parentSession } : {},
    });
    parentSession ??= id;
    return { id, isVacuumed: VACUUMED.includes(english) };
  });
}

const browser = await chromium.launch({ executablePath: chromiumPath });
for (const [locale, file] of [
  ['en', 'window.png'],
  ['zh-CN', 'window.zh-CN.png'],
] as const) {
  const directory = createTempDirectory('pictures');
  const home = join(directory, 'home');
  const toVacuum = populateHome(home, locale).flatMap(({ id, isVacuumed }) => (isVacuumed ? [id] : []));
  const rendererDirectory = process.env.BUILT_WINDOW;
  const ui = await startUi({
    home,
    locale,
    rendererDirectory,
    configDirectory: join(directory, 'config'),
    listProcesses: async () => [],
  });
  const { api } = ui.service;
  await api.updateSettings({ enabled: true });
  const { files } = await api.scan();
  await api.vacuum({ logs: files.filter(({ id }) => toVacuum.includes(id)) });

  const page = await browser.newPage({ viewport: { width: 1120, height: 740 }, locale });
  await page.goto(ui.url);
  await page.locator('.session-name').first().waitFor();
  await page.locator('.stat-value', { hasText: '–' }).waitFor({ state: 'detached' });
  await page.screenshot({ path: join(import.meta.dirname, '../../docs/images', file) });
  await page.close();
  await ui.close();
  rmSync(directory, { recursive: true });
}
await browser.close();
