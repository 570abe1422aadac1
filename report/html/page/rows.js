// The rows and the columns of the table.

// The first caller that tells a site from others with the same routine and line.
function forkOf(job, call, sameLine) {
  const index = call.stack.findIndex(
    (frame, depth) => depth > call.user && sameLine.some((other) => other.stack[depth] !== frame));
  return job.frames[call.stack[index]];
}

function siteRows(job) {
  const keyOf = (call) => `${call.routine} ${call.stack.slice(0, call.user + 1)}`;
  const sameLine = new Map(job.sites.map((site) => [keyOf(job.calls[site.call]), []]));
  for (const site of job.sites)
    sameLine.get(keyOf(job.calls[site.call])).push(job.calls[site.call]);
  return job.sites.map((site) => {
    const call = job.calls[site.call];
    const stack = stackOf(job, call);
    const fork = forkOf(job, call, sameLine.get(keyOf(call)));
    return {
      figures: site,
      order: `${call.routine} ${stack[call.user]?.name} ${stack[call.user]?.place}`,
      name: () =>
        [callName(job, call, true), fork && el("span.caller", {}, "from ", frameName(fork, true))],
      words: [
        call.routine, ...stack.flatMap((frame) => [frame.name, frame.place, frame.module]),
        stack[call.user]?.source, site.facts.find((fact) => fact.label === "last call")?.text
      ].join(" ")
               .toLowerCase(),
    };
  });
}

const routineRows = (job) => job.routines.map((routine) => ({
                                                figures: routine,
                                                order: routine.routine,
                                                name: () => el("b", {}, routine.routine),
                                                words: routine.routine.toLowerCase(),
                                              }));

// `value` is what sorts, and is undefined where the column does not apply.
const figureColumns = (job) =>
  [{
    name: "Time",
    help: "inside the call, summed over ranks",
    value: (row) => row.time_ns,
    show: duration
  },
   {
     name: "Of MPI",
     help: "its share of all MPI time",
     value: (row) => ratio(row.time_ns, job.mpi_ns),
     show: (share) => [percent(share), meter(share)],
   },
   {name: "Calls", help: "summed over ranks", value: (row) => row.calls, show: commas},
   {
     name: "Mean",
     help: "of one call",
     value: (row) => ratio(row.time_ns, row.calls),
     show: duration
   },
   {name: "Longest", help: "single call", value: (row) => row.max_ns || undefined, show: duration},
   {
     name: "Bytes",
     help: "summed over ranks",
     value: (row) => row.bytes || undefined,
     show: byteSize
   },
   {
     name: "Worst rank",
     help: "the rank with the most time here, against the mean of those that make the call",
     value: (row) => Math.max(ratio(row.slowest.time_ns, row.time_ns) * row.ranks, 1),
     show: (factor, {ranks, slowest}) =>
       (ranks === 1 ? `only ${slowest.rank}` :
                      [`${slowest.rank} `, el("span.faint", {}, `(${factor.toFixed(1)}x)`)]),
   },
   {
     name: "Waited",
     help: "the time of waits and tests, charged to the line that created the request",
     value: (row) => row.requests?.wait_ns,
     show: duration,
   },
];
