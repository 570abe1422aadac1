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
      `${duration(bin.wait_ns)} of it in waits` +
      (several ? `; the least is ${duration(bin.least_ns)}, on rank ${bin.least_rank}` : ""),
  };
}

function ranksSection(job) {
  const binned = job.bin_width > 1;
  const keys = [["wait", "waits and tests"], ["mpi", "other MPI calls"], ["rest", "outside MPI"]];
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

function timelineSection(job) {
  const {step_ns, most, mean} = job.timeline;
  const columns =
    most.map((peak, step) => ({
               parts: [mean[step], peak - mean[step]],
               label: step === 0 ? "0" : duration(step * step_ns),
               text: `from ${duration(step * step_ns)}: at most ${commas(peak)} live on a rank, ` +
                 `${commas(mean[step])} on the average rank`,
             }));
  return largest(most) > 0 &&
    section(
           "live", "Live requests", `the most in each ${duration(step_ns)}; leaks climb steadily`,
           null, columnChart({
             label: "Live requests over time",
             columns,
             colours: ["mpi", "flame-message"],
             format: commas,
             labels: 4,
             spaced: false,
           }),
           legend([["mpi", "the average rank"], ["flame-message", "the rank with the most"]]));
}
