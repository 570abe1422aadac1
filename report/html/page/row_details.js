// What an opened row of the call sites shows.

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
  return {label: "Operations by size", columns, format: commas, labels: 4};
}

function stackList(job, site) {
  const entry = ({call, forks, time_ns, calls}) => el(
    "details.stack", {},
    el(
      "summary", {}, el("b", {}, duration(time_ns)), ` in ${counted(calls, "call")} `,
      prose(forks)),
    callBlock(job, "", job.calls[call], Infinity));
  const unlisted = site.stack_count - site.stacks.length;
  const rest = site.time_ns - sum(site.stacks.map((stack) => stack.time_ns));
  return el(
    "div.stacks", {}, firstFew(site.stacks, 8, entry),
    unlisted > 0 && el("p.faint", {}, `${duration(rest)} in ${counted(unlisted, "more stack")}`));
}

function rowDetails(job, row) {
  const charts =
    [timeByRank(job, row), sizeHistogram(row)].filter((chart) => chart.columns.length > 1);
  return [
    row.stack_count > 1 && stackList(job, row),
    row.call !== undefined && callBlock(job, "", job.calls[row.call], 6),
    factList(row.facts),
    charts.map(
      (chart) => el(
        "figure", {}, el("figcaption", {}, chart.label),
        columnChart({...chart, colours: ["mpi"]}))),
  ];
}
