// Builds the page, and wires what belongs to no section.

function offerThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const other = () => ((root.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
  const relabel = () => (byId("theme").textContent = `Use ${other()} theme`);
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = other();
    relabel();
  });
  system.addEventListener("change", relabel);
  relabel();
}

offerThemes();
showHeatMaps();
showCauses();
showFilters();

for (const tile of document.querySelectorAll("a[data-outcome]")) {
  tile.addEventListener("click", (event) => {
    event.preventDefault();
    goToList({ outcome: tile.getAttribute("data-outcome") ?? "" });
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === field("search")) return;
  event.preventDefault();
  field("search").focus();
});

// Last, so that the plain list stays if anything above has failed.
byId("plain").remove();
for (const element of document.querySelectorAll(".scripted")) element.removeAttribute("hidden");
