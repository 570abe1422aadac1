// The table of call sites or routines: sorting, searching and opening rows.

const FIRST_ROWS = 12;

// Gives the section, and a function that opens a site's row.
function sitesTable(job) {
  const tables = {sites: siteRows(job), routines: routineRows(job)};
  const columns = figureColumns(job);
  const byName = {name: "Call", help: "the routine and your own line"};
  const state = {table: "sites", column: columns[0], descending: true, all: false};
  const opened = new Set();

  const body = el("tbody");
  const count = el("span", {role: "status"});
  const search = el("input", {
    id: "search",
    type: "search",
    placeholder: "Search (press /)",
    oninput: draw,
    "aria-label": "Search routines, functions, files and communicators",
  });
  const more = el("button.more", {
    onclick() {
      update({all: true});
      body.querySelectorAll(".row button")[FIRST_ROWS].focus();
    },
  });
  const headings = new Map([byName, ...columns].map((column) => [column, headingOf(column)]));
  const tabs = choice(Object.keys(tables), (table) => update({table}));

  function headingOf(column) {
    const onclick = () =>
      update({column, descending: column === state.column ? !state.descending : column !== byName});
    return el("th", {scope: "col", title: column.help}, el("button", {onclick}, column.name));
  }

  function compare(left, right) {
    const value = (row) => state.column.value(row.figures) ?? -1;
    const difference = state.column === byName ?
      left.order.localeCompare(right.order, "en", {numeric: true}) :
      value(left) - value(right);
    return state.descending ? -difference : difference;
  }

  function rowElements({figures, name}) {
    const details = () =>
      el("tr.opened", {}, el("td", {colspan: headings.size}, rowDetails(job, figures)));
    const button = el(
      "button", {
        "aria-expanded": opened.has(figures),
        onclick() {
          if (opened.delete(figures)) {
            row.nextSibling.remove();
          } else {
            opened.add(figures);
            row.after(details());
          }
          button.ariaExpanded = opened.has(figures);
        },
      },
      name());
    const row = el(
      "tr.row", {}, el("td", {}, button),
      columns.map(
        ({value, show}) =>
          el("td", {}, value(figures) === undefined ? "-" : show(value(figures), figures))));
    return opened.has(figures) ? [row, details()] : [row];
  }

  function draw() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const all = tables[state.table];
    const rows =
      all.filter((row) => wanted.every((word) => row.words.includes(word))).sort(compare);
    const shown = state.all ? rows : rows.slice(0, FIRST_ROWS);
    body.replaceChildren(...shown.flatMap(rowElements));
    const direction = state.descending ? "descending" : "ascending";
    for (const [column, heading] of headings) {
      heading.ariaSort = column === state.column ? direction : null;
    }
    const total = counted(all.length, state.table.slice(0, -1));
    count.textContent =
      rows.length === all.length ? total : `${commas(rows.length)} of ${total} match`;
    more.hidden = shown.length === rows.length;
    more.textContent = `Show all ${commas(rows.length)}`;
  }

  function update(changes) {
    Object.assign(state, changes);
    draw();
  }

  function open(site) {
    opened.clear();
    opened.add(site);
    search.value = "";
    tabs.firstChild.click();
    if (!body.querySelector(".opened")) update({all: true});
    const button = body.querySelector("[aria-expanded=true]");
    button.focus();
    button.scrollIntoView();
  }

  draw();
  const table = el("table", {}, el("thead", {}, el("tr", {}, [...headings.values()])), body);
  return {
    open,
    section:
      section("sites", "Call sites", count, [tabs, search], el("div.scroll", {}, table), more),
  };
}
