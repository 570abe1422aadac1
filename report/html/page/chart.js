// A chart of stacked columns, and the cursor by which a pointer or the arrow keys read any chart.

// Makes `plot` a grid to explore, and gives the line that tells of the cell under the cursor.
// `width()` is in cells, of which the last may be narrower. `visit(x, y)` marks a cell and
// describes it; with no arguments it clears the mark.
function readoutOf(plot, label, width, height, rest, visit) {
  const readout = el("p.readout", {"aria-live": "polite"}, rest);
  let [x, y] = [0, 0];
  const move = (toX, toY) => {
    x = Math.max(0, Math.min(Math.floor(toX), Math.ceil(width()) - 1));
    y = Math.max(0, Math.min(Math.floor(toY), height - 1));
    readout.replaceChildren(...prose(visit(x, y)));
  };
  const point = ({clientX, clientY}) => {
    const box = plot.getBoundingClientRect();
    move((clientX - box.x) / box.width * width(), (clientY - box.y) / box.height * height);
  };
  const leave = () => {
    visit();
    readout.textContent = rest;
  };
  readout.refresh = () => move(x, y);
  fill(
    plot, {
      tabindex: 0,
      role: "application",
      "aria-label": `${label}; the arrow keys read it`,
      onfocus: readout.refresh,
      onblur: leave,
      // A finger leaves at the end of every tap.
      onpointerleave: ({pointerType}) => pointerType === "touch" || leave(),
      onpointerdown: point,
      onpointermove: point,
      onkeydown(event) {
        const target = {
          ArrowLeft: [x - 1, y],
          ArrowRight: [x + 1, y],
          Home: [0, y],
          End: [width(), y],
          ...(height > 1 && {ArrowUp: [x, y - 1], ArrowDown: [x, y + 1]}),
        }[event.key];
        if (!target) return;
        event.preventDefault();
        move(...target);
      },
    },
    []);
  return readout;
}

// One span for each label, of which only `most` keep their text.
function axis(name, labels, most) {
  const every = 2 ** Math.ceil(Math.log2(Math.max(labels.length / most, 1)));
  return el(
    `div.${name}`, {"aria-hidden": true},
    labels.map((label, index) => el("span", {}, index % every === 0 && `${label}`)));
}

const tallest = (columns) => largest(columns.map((column) => sum(column.parts)));

// The next number up that is round, as is its half.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const steps = power === 1 ? [2, 4, 6, 8, 10] : [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10];
  return steps.map((step) => Math.round(step * power)).find((top) => top >= value);
}

// A column is {parts, late, tick, width}: a value for each colour, a flag above, a line across,
// and its share of a whole column's width.
function columnsOf(columns, colours, spaced, top = tallest(columns)) {
  const height = (value) => `${ratio(value, top) * 100}%`;
  return el(
    `div.columns.${spaced ? "spaced" : ""}`, {},
    columns.map(
      ({parts, late, tick, width = 1}) => el(
        `div.column.${late ? "late" : ""}`, {style: `flex-grow: ${width * 1000}`},
        parts.map(
          (part, index) =>
            el("span", {style: `height: ${height(part)}; background: var(--${colours[index]})`})),
        tick !== undefined && el("span.tick", {style: `bottom: ${height(tick)}`}))));
}

// Each column also has a `label` for the axis and a `text` for the readout. `ends` are labels for
// the axis as a whole, from its start to its end.
function columnChart(
  {label, columns, colours, format, labels = 8, spaced = true, rest = "", ends}) {
  const top = roundUp(tallest(columns));
  const plot = columnsOf(columns, colours, spaced, top);
  const width = () => sum(columns.map((column) => column.width ?? 1));
  const readout = readoutOf(plot, label, width, 1, rest, (x) => {
    plot.querySelector(".current")?.classList.remove("current");
    plot.children[x]?.classList.add("current");
    return columns[x]?.text;
  });
  return el(
    "div.chart", {}, axis("y-axis", [format(top), format(top / 2), "0"], 3), plot,
    ends ? axis("x-axis.ends", ends, ends.length) :
           axis("x-axis", columns.map((column) => column.label), labels),
    readout);
}
