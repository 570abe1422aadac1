// The table of call sites or routines, and its search.

function siteRow(job, site) {
  const calls = site.stacks.map((stack) => job.calls[stack.call]);
  const [{forks}] = site.stacks;
  const aside = site.stack_count > 1 ? counted(site.stack_count, "stack") : forks;
  const frames = new Set(calls.flatMap((call) => stackOf(job, call)));
  const words = [
    calls[0].routine, [...frames].map((frame) => `${frame.name} ${frame.place} ${frame.module}`),
    stackOf(job, calls[0])[calls[0].user]?.source,
    site.facts.find((fact) => fact.label === "last call")?.text
  ];
  return {
    item: site,
    name: () => [callName(job, job.calls[site.call], true), aside && remark(prose(aside))],
    details: () => rowDetails(job, site),
    words: words.flat().join(" ").toLowerCase(),
  };
}

function routineRow(job, routine) {
  return {
    item: routine,
    name: () => el("b", {}, routine.routine),
    details: () => rowDetails(job, routine),
    words: routine.routine.toLowerCase(),
  };
}

function siteColumns(job) {
  const mostOn = (factor, {ranks, slowest}) => {
    if (ranks === 1) return `only ${slowest.rank}`;
    return [`${slowest.rank} `, el("span.faint", {}, `(${fixed(factor, 1)}x)`)];
  };
  const summed = "summed over ranks";
  return [
    {name: "Call", help: "the routine and your own line"},
    {name: "Time", help: `inside the call, ${summed}`, value: (row) => row.time_ns, show: duration},
    {
      name: "Of MPI",
      help: "its share of all MPI time",
      value: (row) => ratio(row.time_ns, job.mpi_ns),
      show: shareCell,
    },
    {name: "Calls", help: summed, value: (row) => row.calls, show: commas},
    {
      name: "Mean",
      help: "of one call",
      value: (row) => Math.floor(ratio(row.time_ns, row.calls)),
      show: duration
    },
    {name: "Longest", help: "single call", value: (row) => row.max_ns || undefined, show: duration},
    {name: "Bytes", help: summed, value: (row) => row.bytes || undefined, show: byteSize},
    {
      name: "Most on",
      help: "the rank with the most time here, against the mean of those that make the call",
      value: (row) => Math.max(ratio(row.slowest.time_ns, row.time_ns) * row.ranks, 1),
      show: mostOn,
    },
  ];
}

// Gives the section, and a function that opens a site's row.
function sitesTable(job) {
  const lists = {
    [`${job.grouping}s`]: job.sites.map((site) => siteRow(job, site)),
    routines: job.routines.map((routine) => routineRow(job, routine)),
  };
  let [chosen] = Object.keys(lists);
  const table = sortableTable(siteColumns(job), []);
  const count = el("span", {role: "status"});
  const search = el("input", {
    id: "search",
    type: "search",
    placeholder: "Search (press /)",
    oninput: filter,
    "aria-label": "Search routines, functions, files and communicators",
  });
  const tabs = choice(Object.keys(lists), (name) => {
    chosen = name;
    filter();
  });

  function filter() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const all = lists[chosen];
    const rows = all.filter((row) => wanted.every((word) => row.words.includes(word)));
    table.setRows(rows);
    const total = counted(all.length, chosen.slice(0, -1));
    count.textContent =
      rows.length === all.length ? total : `${commas(rows.length)} of ${total} match`;
  }

  function open(site) {
    search.value = "";
    tabs.firstChild.click();
    table.open(site);
  }

  filter();
  return {open, section: section("sites", "Call sites", count, [tabs, search], table.elements)};
}
