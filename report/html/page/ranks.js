// Time per rank, and live requests over time.

const FEW_RANKS = 16;  // whose charts fit side by side

function rankColumn(bin) {
  const column = {label: bin.first, late: bin.late};
  if (bin.count === 0) return {...column, parts: [], text: `${bin.name}: no readable file`};
  const several = bin.count > 1;
  const outside = Math.max(bin.profiled_ns - bin.mpi_ns, 0);
  return {
    ...column,
    parts: [bin.wait_ns, Math.max(bin.mpi_ns - bin.wait_ns, 0), outside],
    tick: several ? bin.least_ns : undefined,
    text: `${bin.name}${several ? ", each" : bin.host && ` on ${bin.host}`}: ` +
      `${duration(bin.mpi_ns)} in MPI (${percent(ratio(bin.mpi_ns, bin.profiled_ns))}), ` +
      `${duration(bin.wait_ns)} of it in Wait and Test calls` +
      (several ? `; the least is ${duration(bin.least_ns)}, on rank ${bin.least_rank}` : ""),
  };
}

function ranksSection(job) {
  const binned = job.bin_width > 1;
  const keys =
    [["wait", "Wait and Test calls"], ["mpi", "other MPI calls"], ["rest", "outside MPI"]];
  const columns = job.bins.map(rankColumn);
  const late = columns.find((column) => column.late);
  const subtitle = binned ? `each bar is the mean of ${commas(job.bin_width)} ranks` :
                            "a late rank spends the least in MPI";
  return columns.length > 0 &&
    section(
           "ranks", "Time per rank", subtitle, null, columnChart({
             label: "Time per rank",
             columns,
             colours: keys.map(([colour]) => colour),
             format: duration,
             rest: late ? `\u25BC late: ${late.text}` : "",
           }),
           legend(binned ? [...keys, ["ink", "the least in MPI among them"]] : keys));
}

function liveSection(job) {
  const {step_ns, end_ns, most, mean} = job.live;
  const columns = most.map((peak, step) => {
    const [from, to] = [step * step_ns, Math.min((step + 1) * step_ns, end_ns)];
    return {
      parts: [mean[step], peak - mean[step]],
      width: (to - from) / step_ns,
      text: `${duration(from)} to ${duration(to)}: samples show ${commas(peak)} on one rank, ` +
        `${commas(mean[step])} on the average rank`,
    };
  });
  const subtitle = "sampled ten times a second, which misses short peaks; " +
    `the counted peak on a rank is ${commas(job.requests.peak_live)}`;
  return largest(most) > 0 &&
    section(
           "live", "Live requests", subtitle, null, columnChart({
             label: "Live requests over time",
             columns,
             colours: ["mpi", "flame-message"],
             format: commas,
             ends: ["0", duration(end_ns / 2), duration(end_ns)],
             spaced: false,
           }),
           legend([["mpi", "the average rank"], ["flame-message", "the rank with the most"]]));
}
