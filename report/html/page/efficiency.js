// How well the ranks' time was used: in the whole run, in each region, and in each stretch of work.

const EFFICIENCIES = [
  ["parallel", "Parallel", "the mean time outside MPI, against the whole time"],
  ["load_balance", "Load balance", "the mean time outside MPI, against the most on one rank"],
  ["communication", "Communication", "the most time outside MPI on one rank, against the whole"],
];

function efficiencySection(job) {
  const figure = ([key, name, help]) => el(
    "div", {}, el("p", {}, `${name} `, el("b", {}, percent(job.efficiency[key]))),
    meter(job.efficiency[key]), el("p.faint", {}, help));
  return job.profiled_ns > 0 &&
    section(
           "efficiency", "Efficiency", "by the POP model; the first is the product of the others",
           null, el("div.figures", {}, EFFICIENCIES.map(figure)));
}

function meanColumn(name, key, show) {
  const help = "the mean of the ranks that have it";
  return {name, help, value: (item) => ratio(item[key], item.rank_count), show};
}

function workColumns(job) {
  return [
    meanColumn("Mean time", "seconds", seconds),
    {
      name: "Of the run",
      help: "its share of the time of all ranks",
      value: (item) => ratio(item.seconds * 1e9, job.profiled_ns),
      show: shareCell,
    },
  ];
}

function regionRow(region) {
  const facts = [
    {label: "on", text: region.ranks},
    {label: "one call", text: `${seconds(ratio(region.seconds, region.calls))} on average`},
  ];
  return {item: region, name: () => el("b", {}, region.name), details: () => factList(facts)};
}

function regionsSection(job) {
  if (job.regions.length === 0) return false;
  const columns = [
    {name: "Region", help: "as the program named it"},
    ...workColumns(job),
    meanColumn("In MPI", "mpi_seconds", seconds),
    meanColumn("Calls", "calls", (calls) => commas(Math.floor(calls))),
    ...EFFICIENCIES.map(
      ([key, name, help]) => ({name, help, value: (one) => one.efficiency[key], show: percent})),
  ];
  const table = sortableTable(columns, job.regions.map(regionRow));
  return section("regions", "Regions", "on the average rank that has them", null, table.elements);
}

function stretchRow(job, stretch) {
  const from = job.calls[stretch.from];
  const name = () =>
    ["before ", callName(job, job.calls[stretch.to], true),
     remark(
       "after ", from ? callName(job, from, true) : "the start of the run",
       callersApart(job, stretch, job.stretches, ["to", "from"]))];
  return {item: stretch, name, details: () => stretchBlocks(job, stretch)};
}

function stretchesSection(job) {
  if (job.stretches.length === 0) return false;
  const columns = [
    {name: "Work", help: "the blocking calls on either side of it"},
    ...workColumns(job),
    {
      name: "Most on",
      help: "the rank with the most time here, and that time",
      value: (stretch) => stretch.slowest_seconds,
      show:
        (time, {slowest_rank}) => [`${slowest_rank} `, el("span.faint", {}, `(${seconds(time)})`)],
    },
  ];
  const table = sortableTable(columns, job.stretches.map((one) => stretchRow(job, one)));
  return section(
    "stretches", "Work between calls", "the time outside MPI, by the blocking call that ends it",
    null, table.elements);
}
