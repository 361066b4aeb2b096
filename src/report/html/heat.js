// For each target, a table of plugins by strategies.

/** The rows of a map that show at first. */
const HEAT_ROWS = 10;

/** @param {Test[]} members */
function tally(members) {
  const counts = { fail: 0, inconclusive: 0, known: 0, pass: 0, skipped: 0 };
  for (const test of members) counts[test.outcome] += 1;
  const found = counts.fail + counts.known;
  const present = OUTCOMES.filter((outcome) => counts[outcome] > 0);
  const words = present.map((outcome) => `${counts[outcome]} ${outcome}`).join(", ");
  return { counts, found, judged: found + counts.pass, worst: present[0], words };
}

/** @param {Test[] | undefined} members */
function heatCell(members) {
  if (!members) return el("td", "");
  const { target, plugin, strategy } = members[0];
  const { found, judged, worst, words } = tally(members);
  const level = worst === "fail" ? ` heat${Math.ceil((3 * found) / judged)}` : "";
  const text = judged > 0 ? `${SIGNS[worst]} ${found}/${judged}` : SIGNS[worst];
  const cell = button(text, `cell ${worst}${level}`, () => goToList({ target, plugin, strategy }));
  cell.title = `${plugin}, ${strategy}: ${words}`;
  cell.setAttribute("aria-label", cell.title);
  cell.tabIndex = -1;
  return el("td", "", cell);
}

/** @param {"row" | "col"} scope @param {string} text */
function heatHeading(scope, text) {
  return Object.assign(el("th", "", text), { scope });
}

/** Arrow keys move to the next cell that has tests. @param {HTMLTableElement} table @param {KeyboardEvent} event */
function moveInMap(table, event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = /** @type {HTMLElement} */ (event.target).closest("td");
  if (!step || !from || event.altKey || event.metaKey) return;
  event.preventDefault();
  let [row, column] = [from.closest("tr")?.rowIndex ?? 0, from.cellIndex];
  for (;;) {
    const next = table.rows[(row += step[0])]?.cells[(column += step[1])];
    const cell = next?.querySelector("button");
    if (!next || cell) return cell?.focus();
  }
}

/** @param {Test[]} members The tests of one target. */
function heatMap(members) {
  const strategies = [...new Set(members.map((test) => test.strategy))];
  strategies.sort((a, b) => Number(b === "basic") - Number(a === "basic") || a.localeCompare(b));
  const rows = [...groupBy(members, (test) => test.plugin)].map(([id, own]) => ({ id, own, ...tally(own) }));
  rows.sort((a, b) => OUTCOMES.indexOf(a.worst) - OUTCOMES.indexOf(b.worst) || b.found - a.found);

  const table = el("table", "heat");
  table.createTHead().append(el("tr", "", ...["Plugin", ...strategies].map((id) => heatHeading("col", id))));
  const body = table.createTBody();
  const addRows = (/** @type {typeof rows} */ some) => {
    for (const { id, own } of some) {
      const cells = groupBy(own, (test) => test.strategy);
      body.append(el("tr", "", heatHeading("row", id), ...strategies.map((id) => heatCell(cells.get(id)))));
    }
  };
  addRows(rows.slice(0, HEAT_ROWS));

  // The whole map is one stop for the Tab key.
  let stop = /** @type {HTMLElement} */ (table.querySelector("button"));
  stop.tabIndex = 0;
  table.addEventListener("focusin", (event) => {
    stop.tabIndex = -1;
    stop = /** @type {HTMLElement} */ (event.target);
    stop.tabIndex = 0;
  });
  table.addEventListener("keydown", (event) => moveInMap(table, event));

  const rest = rows.slice(HEAT_ROWS);
  const failing = rest.filter((row) => row.found > 0).length;
  const more = button(`Show ${count(rest.length, "more plugin")}, ${failing} with findings`, "more", () => {
    addRows(rest);
    more.remove();
    body.rows[HEAT_ROWS].querySelector("button")?.focus();
  });
  return [el("div", "scroll", table), ...(rest.length > 0 ? [more] : [])];
}

function showHeatMaps() {
  paged(byId("maps"), [...groupBy(tests, (test) => test.target)], 10, ([target, members], index) => {
    const summary = [el("b", "grow", target), el("span", "muted", tally(members).words)];
    return el("div", "card", fold(summary, () => heatMap(members), index < 3));
  });
}

