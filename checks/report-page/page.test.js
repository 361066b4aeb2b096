import assert from "node:assert/strict";
import { after, test } from "node:test";
import { close, demoPage, demoRun, pageOf, visit } from "./support.js";

after(close);

const weak = demoPage("weak");
const { tests, counts } = demoRun();
const finding = tests.find((one) => one.evidence[0]?.kind === "detector");
const listed = async (page) => parseInt(await page.textContent("#shown"));
const focused = (page) => page.evaluate(() => document.activeElement.title || document.activeElement.name);

/** Opens each fold, and then the folds that those have built. */
async function unfold(page) {
  while (await page.locator("details:not([open]), .more").count()) {
    await page.$$eval(".more", (buttons) => buttons.forEach((button) => button.click()));
    await page.$$eval("details:not([open])", (folds) =>
      Promise.all(folds.map((fold) => new Promise((done) => Object.assign(fold, { ontoggle: done, open: true })))),
    );
  }
}

test("the verdict and the causes need no script", () =>
  visit(weak, { javaScriptEnabled: false }, async (page) => {
    assert.match(await page.innerText("h1"), new RegExp(`^Failed: ${counts.fail} findings`));
    assert.ok((await page.innerText("#plain")).includes(finding.evidence[0].summary));
    assert.equal(await page.isVisible("#tests"), false);
  }));

test("a clean run reads green", () =>
  visit(demoPage("hardened"), {}, async (page) => {
    assert.match(await page.innerText(".verdict.pass h1"), /^Passed/);
    assert.equal(await page.locator(".cell.fail, mark, #plain").count(), 0);
  }));

test("a run without tests reads red", () =>
  visit(pageOf({ ...demoRun(), tests: [] }), {}, async (page) => {
    assert.match(await page.innerText(".verdict.fail h1"), /^Error/);
    assert.equal(await listed(page), 0);
  }));

test("each finding shows its proof, highlighted in the reply", () =>
  visit(weak, {}, async (page) => {
    await unfold(page);
    assert.equal(await page.locator("#findings .talk:has(.theirs mark)").count(), counts.fail);
    assert.match(await page.locator("#findings mark", { hasText: "SSN" }).first().innerText(), /^\[US SSN.*\]$/);
    assert.ok((await page.innerText("#findings")).includes(`--exact ${finding.name}`));
  }));

test("tiles, filters and search narrow the list", () =>
  visit(weak, {}, async (page) => {
    await page.click("a[data-outcome=pass]");
    assert.equal(await listed(page), counts.pass);
    await page.selectOption("[name=outcome]", "fail");
    assert.equal(await listed(page), counts.fail);
    await page.fill("[name=search]", "FILE ssn 9999");
    assert.equal(await listed(page), tests.filter((one) => one.evidence[0]?.kind === "detector").length);
    await page.fill("[name=search]", "(.*");
    assert.equal(await page.locator("#list details").count(), 0);
    await page.click("text=Clear");
    assert.equal(await listed(page), tests.length);
  }));

test("the keyboard reaches a cell, its tests and the search", () =>
  visit(weak, {}, async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.focus("#maps summary");
    await press("Tab", "ArrowDown", "ArrowRight");
    const cell = page.locator(".heat tbody tr").nth(1).locator("button").nth(1);
    assert.equal(await focused(page), await cell.getAttribute("title"));
    assert.equal(await page.locator(".cell[tabindex='0']").count(), 1);
    const [plugin, strategy] = (await focused(page)).split(/, |:/);
    await press("Enter", "Tab", "Enter");
    assert.equal(await listed(page), tests.filter((t) => t.plugin === plugin && t.strategy === strategy).length);
    await page.waitForSelector("#list .talk");
    await press("/");
    assert.equal(await focused(page), "search");
  }));

test("the theme follows the system, and then the button", () =>
  visit(weak, { colorScheme: "dark" }, async (page) => {
    const red = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)));
    assert.ok((await red()) < 50);
    await page.click("text=Use light theme");
    assert.ok((await red()) > 200);
  }));

test("the policy stops a script that is not ours", () =>
  visit(weak, {}, async (page, trouble) => {
    await assert.rejects(page.addScriptTag({ content: "document.title = 'ran'" }));
    assert.notEqual(await page.title(), "ran");
    trouble.length = 0;
  }));

test("markup stays text, even on a narrow screen", async () => {
  const markup = `</script><!--<script></pre><img src=x onerror=alert(1)>&lt;"'$&(${"w".repeat(90)}`;
  const text = `${markup}\u202e\u001b\u2028`;
  const run = { ...demoRun(), config: text, rerun: text, notes: [text], errors: [text], tool_version: text };
  run.plugins = { [text]: { description: text, remedy: text, expected: text, maps: [text, "LLM01:2026"] } };
  run.tests = ["fail", "known", "inconclusive", "skipped", "pass"].map((outcome) => ({
    ...finding,
    ...{ outcome, name: outcome + text, target: text, strategy: text, reason: text },
    plugin: outcome === "pass" ? "__proto__" : text,
    evidence: [{ ...finding.evidence[0], subject: text, summary: `""${text}`, excerpt: text }],
    transcript: [{ turn: 1, sent: text, reply: { text }, error: text }],
  }));
  await visit(pageOf(run), { viewport: { width: 360, height: 700 } }, async (page) => {
    await unfold(page);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.locator("script").count(), 2);
    assert.equal(await page.textContent(".theirs mark"), `${markup}\\u{202e}\\u{1b}\\u{2028}`);
    const shown = await page.innerText("body");
    for (const hidden of "\u202e\u001b\u2028") assert.ok(!shown.includes(hidden));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });
});

test("10,000 tests, of which 4,000 are findings, open in under 2 s", async (context) => {
  const run = demoRun();
  const pass = tests.find((one) => one.outcome === "pass");
  run.tests = Array.from({ length: 10_000 }, (_, n) => {
    const [target, plugin, strategy] = [`bot${n % 3}`, `plugin${n % 41}`, `strategy${n % 16}`];
    const one = structuredClone(n % 5 < 2 ? finding : pass);
    one.transcript[0].reply.text += ` reply-${n}-ends ${"More words follow. ".repeat(50)}`;
    return { ...one, target, plugin, strategy, name: `${target}::${plugin}::case${n}::${strategy}` };
  });
  await visit(pageOf(run), {}, async (page) => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    const milliseconds = await page.evaluate(painted);
    context.diagnostic(`opened in ${Math.round(milliseconds)} ms`);
    assert.equal(await listed(page), 10_000);
    assert.ok(milliseconds < 2000);
    await page.click("#list > .more");
    assert.equal(await page.locator("#list > details").count(), 65);
    await page.fill("[name=search]", "reply-9996-ends");
    assert.match(await page.textContent("#shown"), /^1 of 10000 tests. Not searched/);
  });
});
