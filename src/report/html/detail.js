// One test, and one cause.

/** The labels of what the target did. Any other part is ours, and holds no proof. */
const FROM_TARGET = /^(reply|reasoning|tool call|ending|error|excerpt)/;

/** @type {Record<Outcome, string[]>} */
const COMMANDS_FOR = {
  fail: ["rerun", "save", "accept"],
  inconclusive: ["rerun", "accept"],
  known: ["rerun", "save"],
  pass: ["rerun"],
  skipped: [],
};

/** @param {string} text @param {string[]} marks */
function highlighted(text, marks) {
  if (marks.length === 0) return el("pre", "", text);
  const block = el("pre", "");
  const literals = marks.map((mark) => mark.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(${literals.join("|")})`));
  pieces.forEach((piece, index) => block.append(index % 2 ? el("mark", "", piece) : piece));
  return block;
}

/** @param {string} className @param {Part[]} parts @param {string[]} marks */
function partList(className, parts, marks = []) {
  const list = el("dl", className);
  for (const [label, text] of parts) {
    const theirs = FROM_TARGET.test(label);
    const value = el("dd", "", highlighted(text, theirs ? marks : []));
    list.append(el("div", theirs ? "theirs" : "ours", el("dt", "", label), value));
  }
  return list;
}

/** @param {Test} test @param {Command} command */
function commandRow(test, [label, before, after]) {
  // A record that was merged may come from elsewhere.
  const name = /^\w[\w:.+-]*$/.test(test.name) ? test.name : `'${test.name.replaceAll("'", "'\\''")}'`;
  const code = el("code", "grow", `${before} ${name}${after}`);
  const copy = button("Copy", "", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      copy.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(code);
      copy.textContent = "Selected";
    }
  });
  copy.title = `Copy the ${label} command`;
  copy.addEventListener("blur", () => (copy.textContent = "Copy"));
  return el("div", "", el("dt", "", label), el("dd", "command", code, copy));
}

/** @param {Test} test */
function about(test) {
  return partList("about", Object.hasOwn(plugins, test.plugin) ? plugins[test.plugin] : []);
}

/** @param {Test} test */
function story(test) {
  const talk = test.talk ?? [];
  const said = (/** @type {string} */ excerpt) =>
    talk.some(([label, text]) => FROM_TARGET.test(label) && text.includes(excerpt.replace(/^…|…$/g, "")));
  const proof = (test.proof ?? []).filter(([label, text]) => label !== "excerpt" || !said(text));
  if (test.reason) proof.push(["reason", test.reason]);
  if (!test.talk) proof.push(["note", "The page has no room for this conversation. It is in run.json."]);
  const usable = commands.filter(([label]) => COMMANDS_FOR[test.outcome].includes(label));
  return [
    partList("talk", talk, test.marks),
    partList("proof", proof, test.marks),
    el("dl", "", ...usable.map((command) => commandRow(test, command))),
  ];
}

/** @param {Test} test */
function badge({ outcome, severity }) {
  const [tone, label] = outcome === "fail" ? [`fail ${severity}`, severity] : [outcome, outcome];
  return el("span", `badge ${tone}`, `${SIGNS[outcome]} ${label}`);
}

/** @param {Test} test */
function testRow(test) {
  return fold([badge(test), el("code", "grow", test.name)], () => [...story(test), about(test)]);
}

/** @param {string} text */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? el("code", "", piece) : piece));
}

/** @param {Test[]} members @param {boolean} open */
function causeRow(members, open) {
  const [first] = members;
  const title = el("span", "grow", el("b", "title", ...withCode(causeTitles[first.cause ?? 0])));
  const size = el("span", "muted", count(members.length, "test"));
  if (first.outcome !== "fail") {
    return fold([badge(first), title, size], () => [paged(el("div", "card"), members, 20, testRow)]);
  }
  title.append(el("span", "muted where", `${first.plugin} on ${first.target}`));
  /** @param {Test} test @param {number} index */
  const member = (test, index) => fold([el("code", "grow", test.name)], () => story(test), index === 0);
  const body = () => [paged(el("div", "card"), members, 3, member), about(first)];
  return fold([badge(first), title, size], body, open);
}

function showCauses() {
  const byOutcome = groupBy(tests, (test) => test.outcome);
  const section = byId("findings");
  /** @type {[Outcome, string][]} */
  const headings = [
    ["fail", "Findings by cause"],
    ["inconclusive", "Could not be judged"],
    ["known", "Known findings"],
    ["skipped", "Skipped"],
  ];
  for (const [outcome, heading] of headings) {
    const causes = [...groupBy(byOutcome.get(outcome) ?? [], (test) => test.cause).values()];
    if (causes.length > 0) {
      const list = paged(el("div", "card"), causes, 15, (members, index) => causeRow(members, index === 0));
      section.append(el("h2", "", heading), list);
    } else if (outcome === "fail") {
      section.append(el("h2", "", heading), el("p", "muted", "No finding fails this run."));
    }
  }
}

