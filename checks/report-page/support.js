// Makes pages with the real binary, and opens them in a browser that notes all that goes wrong.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "report-page-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});

function redteam(...args) {
  const { error } = spawnSync(process.env.REDTEAM, args, { cwd: folder, stdio: "ignore" });
  assert.ifError(error);
}

redteam("demo", "--out", "demo");
export const demoPage = (bot) => join(folder, "demo", bot, "report.html");
export const demoRun = () => JSON.parse(readFileSync(join(folder, "demo/weak/run.json"), "utf8"));

/** `merge` writes the reports of any record that is its run's only shard. */
export function pageOf(run) {
  const out = mkdtempSync(join(folder, "run-"));
  Object.assign(run.selection, { shard: { index: 1, total: 1 }, planned: run.tests.length });
  writeFileSync(`${out}.json`, JSON.stringify(run));
  redteam("merge", `${out}.json`, "--out", out);
  return join(out, "report.html");
}

/** Runs `check` on the page, and fails on any request, dialog, error or breach of the policy. */
export async function visit(file, options, check) {
  const page = await browser.newPage(options);
  const url = pathToFileURL(file).href;
  const trouble = [];
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  await page.goto(url);
  await check(page, trouble);
  await page.close();
  assert.deepEqual(trouble, []);
}

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}
