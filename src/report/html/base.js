// The data, and the helpers that build elements. Outside text only ever becomes a text node.

/**
 * @typedef {"fail" | "inconclusive" | "known" | "pass" | "skipped"} Outcome
 * @typedef {[label: string, text: string]} Part
 * @typedef {[label: string, before: string, after: string]} Command
 * @typedef {{name: string, target: string, plugin: string, strategy: string, outcome: Outcome,
 *   severity: string, cause?: number, reason?: string, proof?: Part[], marks?: string[], talk?: Part[]}} Test
 */

/** @type {[[Command[], Record<string, Part[]>, string[]], ...Test[]]} */
const [[commands, plugins, causeTitles], ...tests] = JSON.parse(byId("data").textContent ?? "");
tests.sort((a, b) => (a.cause ?? causeTitles.length) - (b.cause ?? causeTitles.length));

/** Each outcome's sign, worst first, so that colour is never the only cue. */
const SIGNS = { fail: "✕", inconclusive: "?", known: "!", pass: "✓", skipped: "–" };
const OUTCOMES = /** @type {Outcome[]} */ (Object.keys(SIGNS));

/** The rows that one press of "Show more" adds. */
const PAGE = 50;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} label @param {string} className @param {() => void} action */
function button(label, className, action) {
  const element = el("button", className, label);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @template Item, Key @param {Item[]} items @param {(item: Item) => Key} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/**
 * A fold whose body is built when it first opens.
 * @param {(Node | string)[]} summary @param {() => Node[]} body
 */
function fold(summary, body, open = false) {
  const details = el("details", "", el("summary", "", ...summary));
  const fill = () => details.append(el("div", "body", ...body()));
  details.open = open;
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * Appends `size` items, and a button for more.
 * @template Item
 * @param {HTMLElement} parent @param {Item[]} items @param {number} size
 * @param {(item: Item, index: number) => HTMLElement} build
 */
function paged(parent, items, size, build, from = 0) {
  const page = items.slice(from, from + size).map((item, index) => build(item, from + index));
  parent.append(...page);
  if (from > 0) page[0].querySelector("summary")?.focus();
  const left = items.length - from - size;
  if (left > 0) {
    const next = Math.min(PAGE, left);
    const more = button(`Show ${next} more${left > next ? ` of ${left}` : ""}`, "more", () => {
      more.remove();
      paged(parent, items, next, build, from + size);
    });
    parent.append(more);
  }
  return parent;
}

