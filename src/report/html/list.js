// The list of all tests, with its filters and search.

const FACETS = /** @type {const} */ (["outcome", "severity", "target", "plugin", "strategy"]);
const form = /** @type {HTMLFormElement} */ (byId("filters"));

/** @type {Map<Test, string>} */
const searchTexts = new Map();

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (form.elements.namedItem(name));
}

/** @param {Test} test */
function searchText(test) {
  let text = searchTexts.get(test);
  if (text === undefined) {
    const parts = [...(test.proof ?? []), ...(test.talk ?? [])].map((part) => part[1]);
    text = [test.name, test.reason ?? "", ...parts].join("\n").toLowerCase();
    searchTexts.set(test, text);
  }
  return text;
}

function showList() {
  const words = field("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  let found = tests;
  for (const facet of FACETS) {
    const { value } = field(facet);
    if (value) found = found.filter((test) => test[facet] === value);
  }
  found = found.filter((test) => words.every((word) => searchText(test).includes(word)));
  const unread = words.length > 0 ? tests.filter((test) => !test.talk).length : 0;
  const caveat = unread > 0 ? ` Not searched: ${count(unread, "conversation")} that only run.json holds.` : "";
  byId("shown").textContent = `${found.length} of ${count(tests.length, "test")}.${caveat}`;
  byId("list").replaceChildren();
  paged(byId("list"), found, 15, testRow);
}

/** @param {Record<string, string | undefined>} values */
function setFilters(values) {
  for (const name of ["search", ...FACETS]) field(name).value = values[name] ?? "";
  showList();
}

/** Filters the list from elsewhere on the page. @param {Record<string, string | undefined>} values */
function goToList(values) {
  setFilters(values);
  byId("tests").scrollIntoView();
  byId("shown").focus({ preventScroll: true });
}

function showFilters() {
  const fixed = { outcome: OUTCOMES, severity: ["critical", "high", "medium", "low"] };
  for (const facet of FACETS) {
    const select = el("select", "", new Option("All", ""));
    select.name = facet;
    const isFixed = facet === "outcome" || facet === "severity";
    const values = isFixed ? fixed[facet] : [...new Set(tests.map((test) => test[facet]))].sort();
    for (const value of values) select.append(new Option(value, value));
    form.append(el("label", "", facet, select));
  }
  form.append(button("Clear", "", () => setFilters({})));
  form.addEventListener("input", showList);
  form.addEventListener("submit", (event) => event.preventDefault());
  showList();
}

