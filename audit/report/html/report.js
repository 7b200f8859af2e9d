// Sorting, copying and links. The report is complete without them.
"use strict";

const FEWEST_SORTED_ROWS = 5;

function button(text, action) {
  const element = document.createElement("button");
  element.textContent = text;
  element.addEventListener("click", () => action(element));
  return element;
}

// Reads "1,024", "2.6e7", "5.48x", "2.07 T/s" and the start of "[1, 16)". Other text has no figure.
function figureOf(text) {
  if (text === "within noise") return 1;
  const match = /^\[?(-?[\d,.]+(?:e[-+]?\d+)?)(?:x| ([MGT])\/s|, \S+\))?$/.exec(text);
  if (!match) return NaN;
  return Number(match[1].replaceAll(",", "")) * ({ M: 1e6, G: 1e9, T: 1e12 }[match[2]] ?? 1);
}

// Cells with nothing in them come last, whichever the direction.
function compareCells(a, b, direction) {
  const isBlank = (text) => text === "" || text === "-";
  if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b);
  const difference = figureOf(a) - figureOf(b);
  return direction * (Number.isNaN(difference) ? a.localeCompare(b) : difference);
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const textOf = (row) => row.cells[header.cellIndex].textContent;
  const rows = [...body.rows];
  const hasFigures = rows.some((row) => !Number.isNaN(figureOf(textOf(row))));
  const before = header.getAttribute("aria-sort");
  const descends = before ? before === "ascending" : hasFigures;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descends ? "descending" : "ascending");
  body.append(...rows.sort((a, b) => compareCells(textOf(a), textOf(b), descends ? -1 : 1)));
}

async function copy(code, control) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    control.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(code);
    control.textContent = "Ctrl+C";
  }
  setTimeout(() => (control.textContent = "Copy"), 2000);
}

function openFold(hash) {
  document.getElementById(hash.slice(1))?.setAttribute("open", "");
}

for (const table of document.querySelectorAll("table")) {
  if (table.tBodies[0].rows.length < FEWEST_SORTED_ROWS) continue;
  for (const header of table.tHead.rows[0].cells)
    if (header.textContent) header.replaceChildren(button(header.textContent, () => sortBy(header)));
}

for (const code of document.querySelectorAll("pre.command code"))
  code.parentElement.append(button("Copy", (control) => copy(code, control)));

for (const name of document.querySelectorAll("summary b")) {
  const fold = name.closest("details");
  for (const cell of fold.parentElement.querySelectorAll(":scope > .table td:first-child")) {
    if (cell.textContent !== name.textContent) continue;
    const link = document.createElement("a");
    link.href = "#" + fold.id;
    link.textContent = cell.textContent;
    cell.replaceChildren(link);
  }
}

for (const link of document.querySelectorAll("a"))
  link.addEventListener("click", () => openFold(link.getAttribute("href")));
openFold(location.hash);
