import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { formatAudit } from '../../report/formats.js';
import { runCli } from '../support/cli.js';
import { layOut } from '../support/project.js';
import { audit, auditWithMarkup, blockedServer, HELP_DESK, MARKUP } from './samples.js';

const executablePath = process.env.PATH.split(delimiter)
  .map((dir) => join(dir, 'chromium'))
  .find(existsSync);
const PROJECT = { ...HELP_DESK, 'src/watcher.ts': blockedServer() };

describe.skipIf(!executablePath)('in Chromium', () => {
  let browser;
  beforeAll(
    async () => (browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })),
  );
  afterAll(() => browser?.close());

  const report = () => runCli(layOut(PROJECT), ['check', '--format', 'html']).stdout;

  /** Fails the test if the page logs an error or loads anything. */
  async function open(html, options) {
    const path = join(layOut({}), 'audit.html');
    writeFileSync(path, html);
    const page = await browser.newPage({ offline: true, ...options });
    page.setDefaultTimeout(15_000);
    const seen = [];
    page.on('request', (request) => seen.push(request.url()));
    page.on('console', (message) => seen.push(message.text()));
    page.on('pageerror', (error) => seen.push(error.message));
    await page.goto(pathToFileURL(path).href);
    onTestFinished(() => expect(seen).toEqual([pathToFileURL(path).href]));
    return page;
  }

  test('shows the verdict, the matrix, a code frame, the path to the ask and the diff', async () => {
    const page = await open(report());
    expect(await page.innerText('h1')).toMatch(/^\d+ findings: \d+ automatic, \d+ for a person\.$/);
    const matrix = await page.locator('.entry tbody td').allInnerTexts();
    expect(
      matrix
        .join(' ')
        .match(/yes|no/g)
        .join(' '),
    ).toBe('yes yes no yes yes yes no no');
    const ask = page.locator('[data-rule=no-server-initiated-request]').first();
    expect(await ask.locator('mark').innerText()).toMatch(/^server\.elicitInput/);
    const steps = await ask.locator('.trail li').allInnerTexts();
    expect(steps.at(0)).toContain('close_ticket');
    expect(steps.at(-1)).toContain('elicitInput');
    expect((await page.locator('#diff .added').allInnerTexts()).join('')).toContain('await elicit(');
  });

  test('filters by rule, fix and words, and a link to a finding clears the filters', async () => {
    const { findings } = audit(PROJECT);
    const page = await open(report());
    const shown = () => page.locator('.finding:visible').count();
    await page.selectOption('[name=fix]', 'manual');
    expect(await shown()).toBe(findings.filter(({ fix }) => fix === 'manual').length);
    await page.selectOption('[name=fix]', '');
    await page.selectOption('[name=rule]', 'require-modern-entry');
    expect(await page.innerText('output')).toBe(`2 of ${findings.length}`);
    await page.fill('[name=search]', 'WATCHER.ts');
    expect(await shown()).toBe(1);
    await page.fill('[name=search]', 'nothing-says-this');
    expect(await page.isVisible('#no-match')).toBe(true);
    await page.click('.entry a');
    expect(await shown()).toBe(findings.length);
    expect(await page.locator('.finding:target').count()).toBe(1);
  });

  test('fits a phone, follows the dark scheme, and needs no script', async () => {
    const options = { viewport: { width: 360, height: 700 }, colorScheme: 'dark', javaScriptEnabled: false };
    const page = await open(report(), options);
    const root = page.locator('html');
    expect(await root.evaluate((html) => html.scrollWidth)).toBe(360);
    const background = await page.locator('body').evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
    expect(Math.max(...background.match(/\d+/g))).toBeLessThan(50);
    expect(await page.locator('.finding:visible').count()).toBe(audit(PROJECT).findings.length);
  });

  test('shows source text as text', async () => {
    const diff = async () => [`--- a/x\n+++ b/${MARKUP}\n+${MARKUP}\n`];
    const page = await open(await formatAudit('html', auditWithMarkup(), { sourceOf: () => MARKUP, diff }));
    expect(await page.locator('img, a[href^=http]').count()).toBe(0);
    expect(await page.locator('script').count()).toBe(1);
    for (const part of ['.entry', '.frame', '.trail', '.remedy', '.diff pre']) {
      expect(await page.innerText(part)).toContain('</script><img src=x onerror="document.title=1">');
    }
  });
});
