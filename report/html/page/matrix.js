// The communication matrix.

const FAINTEST = 0.15;

function matrix(job, measure) {
  const size = job.bins.length;
  const cells = new Map(job.traffic.map(
    ([from, to, bytes, messages]) => [from * size + to, {from, to, bytes, messages}]));
  const values = [...cells.values()].map((cell) => cell[measure]);
  const most = largest(values);
  // On a linear scale, one heavy pair would make all others look alike.
  const logarithmic = values.some((value) => value > 0 && value * 1000 < most);
  const scale = logarithmic ? Math.log1p : (value) => value;
  const gap = size <= 32 ? 0.02 : 0;
  const square = (x, y, more) =>
    svg("rect", {x: x + gap, y: y + gap, width: 1 - 2 * gap, height: 1 - 2 * gap, ...more});

  const plot = svg("svg", {viewBox: `0 0 ${size} ${size}`, "shape-rendering": "crispEdges"}, [
    ...cells.values()
  ].map((cell) => square(cell.to, cell.from, {
          "fill-opacity": FAINTEST + (1 - FAINTEST) * ratio(scale(cell[measure]), scale(most)),
        })));
  const readout = readoutOf(plot, "Communication matrix", () => size, size, "", (x, y) => {
    plot.querySelector(".current")?.remove();
    if (x === undefined) return "";
    plot.append(square(x, y, {class: "current"}));
    const cell = cells.get(y * size + x);
    return `${job.bins[y].name} to ${job.bins[x].name}: ` +
      (cell ? `${byteSize(cell.bytes)} in ${counted(cell.messages, "message")}` : "nothing");
  });
  const labels = job.bins.map((bin) => bin.first);
  return [
    el(
      `div.chart.rows.matrix.${size > FEW_RANKS ? "large" : ""}`, {}, axis("y-axis", labels, 8),
      plot, axis("x-axis", labels, size > 8 ? 4 : 8)),
    readout,
    el(
      "div.legend", {},
      el(
        "span", {}, "0", el("span.ramp"),
        measure === "bytes" ? byteSize(most) : counted(most, "message")),
      logarithmic && el("span", {}, "logarithmic"),
      job.bin_width > 1 &&
        el("span", {}, `a cell sums ${job.bin_width} by ${job.bin_width} ranks`)),
  ];
}

function matrixSection(job) {
  if (job.traffic.length === 0) return false;
  const body = el("div", {}, matrix(job, "bytes"));
  return section(
    "matrix", "Traffic", "point-to-point, from the row's rank to the column's",
    choice(["bytes", "messages"], (measure) => body.replaceChildren(...matrix(job, measure))),
    body);
}
