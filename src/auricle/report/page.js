const tables = document.querySelectorAll("table");

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", ""));
  const byText = (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
  // Cells without a number come last, whichever way the column is sorted.
  const byNumber = (a, b) =>
    isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || byText(a, b);
  const rows = [...table.tBodies[0].rows];
  table.tBodies[0].append(...rows.sort(heading.classList.contains("number") ? byNumber : byText));
  for (const each of table.tHead.rows[0].cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function fitTables() {
  for (const table of tables) {
    table.className = "";
    for (const form of ["tight", "cards"]) {
      if (table.offsetWidth > table.parentElement.clientWidth) table.classList.add(form);
    }
  }
}

for (const table of tables) {
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) heading.addEventListener("click", () => sortBy(table, heading));
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.label = headings[cell.cellIndex].textContent;
    cell.classList.toggle("long", cell.textContent.length > 40);
  }
}
fitTables();
addEventListener("resize", fitTables);
addEventListener("toggle", fitTables, true);
matchMedia("print").addEventListener("change", fitTables);

for (const placeholder of document.querySelectorAll(".withheld")) {
  const image = placeholder.previousElementSibling;
  const swap = () => {
    image.remove();
    placeholder.hidden = false;
  };
  if (image.complete && !image.naturalWidth) swap();
  else image.addEventListener("error", swap);
}
