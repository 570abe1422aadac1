// What an opened row of the table shows.

function timeByRank(job, row) {
  const columns = job.bins.map((bin, index) => {
    const mean = ratio(row.by_bin[index], bin.count);
    const text = `${bin.name}: ${duration(mean)}${bin.count > 1 ? " each" : ""}`;
    return {parts: [mean], label: bin.first, text};
  });
  return {label: "Time by rank", columns, format: duration};
}

function sizeHistogram(row) {
  const sizes = Object.entries(row.sizes).map(([least, count]) => [Number(least) || 0, count]);
  const most = Math.min(largest(sizes.map(([least]) => least)), 2 ** 63);
  const columns = [];
  for (let from = 0; from <= most; from = 2 * from || 1) {
    const count = sum(sizes.filter(([least]) => least === from).map(([, number]) => number));
    if (count === 0 && columns.length === 0) continue;
    const label = byteSize(from).replace(/\.0+ /, " ");
    const range =
      from < 2 ? label : `${label} to under ${byteSize(2 * from).replace(/\.0+ /, " ")}`;
    columns.push({parts: [count], label, text: `${commas(count)} of ${range}`});
  }
  return {label: "Operations by size", columns, format: commas, labels: 6};
}

function rowDetails(job, row) {
  const charts =
    [timeByRank(job, row), sizeHistogram(row)].filter((chart) => chart.columns.length > 1);
  return el(
    "div", {}, row.call !== undefined && callBlock(job, "", job.calls[row.call], 6),
    el("dl", {}, row.facts.map(({label, text}) => [el("dt", {}, label), el("dd", {}, text)])),
    charts.map(
      (chart) => el(
        "figure", {}, el("figcaption", {}, chart.label),
        columnChart({...chart, colours: ["mpi"]}))));
}
