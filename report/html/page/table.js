// A table whose rows sort and open.

const FIRST_ROWS = 12;

// A column is {name, help, value, show}. Its `value` sorts, and is undefined where it does not
// apply. The first column has only a name and a help, and shows the rows' names.
// A row is {item, name, details}, of which the last two give elements.
// Gives the elements, and functions that set the rows and open one of them.
function sortableTable([byName, ...columns], rows, sortedBy = columns[0]) {
  const state = {rows, column: sortedBy, descending: true, all: false};
  const opened = new Set();
  const body = el("tbody");
  const more = el("button.more", {
    onclick() {
      update({all: true});
      body.querySelectorAll(".row button")[FIRST_ROWS].focus();
    },
  });
  const headings = new Map([byName, ...columns].map((column) => [column, headingOf(column)]));

  function headingOf(column) {
    const onclick = () =>
      update({column, descending: column === state.column ? !state.descending : column !== byName});
    return el("th", {scope: "col", title: column.help}, el("button", {onclick}, column.name));
  }

  function compare(left, right) {
    const text = (row) => row.text ??= el("span", {}, row.name()).textContent;
    const value = (row) => state.column.value(row.item) ?? -1;
    const difference = state.column === byName ?
      text(left).localeCompare(text(right), "en", {numeric: true}) :
      value(left) - value(right);
    return state.descending ? -difference : difference;
  }

  function rowElements({item, name, details}) {
    const openedRow = () =>
      el("tr.opened", {}, el("td", {colspan: headings.size}, el("div", {}, details())));
    const button = el("button", {"aria-expanded": opened.has(item)}, name());
    const toggle = (event) => {
      const endsSelection = event.detail > 0 && getSelection().type === "Range" &&
        row.contains(getSelection().anchorNode);
      if (endsSelection) return;
      if (opened.delete(item)) {
        row.nextSibling.remove();
      } else {
        opened.add(item);
        row.after(openedRow());
      }
      button.ariaExpanded = opened.has(item);
    };
    const cell = ({name, value, show}) => {
      if (value(item) === undefined) return el("td.empty", {}, "-");
      return el("td", {"data-label": name}, show(value(item), item));
    };
    const row = el("tr.row", {onclick: toggle}, el("td", {}, button), columns.map(cell));
    return opened.has(item) ? [row, openedRow()] : [row];
  }

  function update(changes) {
    Object.assign(state, changes);
    const sorted = [...state.rows].sort(compare);
    const shown = state.all ? sorted : sorted.slice(0, FIRST_ROWS);
    body.replaceChildren(...shown.flatMap(rowElements));
    const direction = state.descending ? "descending" : "ascending";
    for (const [column, heading] of headings) {
      heading.ariaSort = column === state.column ? direction : null;
    }
    more.hidden = shown.length === sorted.length;
    more.textContent = `Show all ${commas(sorted.length)}`;
  }

  function open(item) {
    opened.clear();
    opened.add(item);
    update({});
    if (!body.querySelector(".opened")) update({all: true});
    const button = body.querySelector("[aria-expanded=true]");
    button.focus();
    button.scrollIntoView();
  }

  update({});
  return {
    elements: [el("table", {}, el("thead", {}, el("tr", {}, [...headings.values()])), body), more],
    setRows: (rows) => update({rows}),
    open,
  };
}

const factList = (facts) =>
  el("dl", {}, facts.map(({label, text}) => [el("dt", {}, label), el("dd", {}, text)]));

const shareCell = (share) => [percent(share), meter(share)];
