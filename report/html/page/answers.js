// The four questions at the top.

function answer(question, target, {headline, detail, tone}, ...foot) {
  return el(
    `div.answer.${tone}`, {}, el("h2", {}, el("a", {href: `#${target}`}, question)),
    el("p.headline", {}, headline), detail && el("p", {}, detail), el("div.foot", {}, foot));
}

function wrongAnswer(job) {
  const words = job.answers.wrong;
  const [finding] = job.findings;
  const {created, live} = job.requests;
  const target = job.places.length > 0 ? "standing" : finding ? "findings" : "sites";
  const detail =
    [job.summary || finding?.message, job.cause, words.detail].filter((part) => part).join("; ") ||
    `${counted(created, "request")} followed, ${commas(live)} still live`;
  const more = job.check_mode ? "" : "mpireq-run --check also checks buffers and message types";
  const foot =
    finding ? callName(job, job.calls[finding.calls[0].call], true) : el("p.faint", {}, more);
  return answer("Is anything wrong?", target, {...words, detail}, foot);
}

function timeAnswer(job) {
  const [top] = [...job.sites].sort((left, right) => right.time_ns - left.time_ns);
  return answer(
    "Where does the MPI time go?", "sites", job.answers.time,
    job.mpi_ns > 0 && top &&
      el(
        "p", {}, `${percent(ratio(top.time_ns, job.mpi_ns))} of it is `,
        callName(job, job.calls[top.call], true)));
}

function lateAnswer(job) {
  const tone = job.bins.some((bin) => bin.late) ? "warning" : "";
  const columns = job.bins.map((bin) => ({parts: [bin.least_ns ?? 0], late: bin.late}));
  return answer("Which rank is late?", "ranks", {...job.answers.late, tone}, columns.length > 1 && [
    columnsOf(columns, ["mpi"], columns.length <= FEW_RANKS),
    el("p.faint", {}, "time in MPI, by rank")
  ]);
}

function overlapAnswer(job) {
  const {work_ns, lifetime_ns} = job.overlap;
  return answer("Does communication overlap?", "sites", job.answers.overlap, lifetime_ns > 0 && [
    meter(work_ns / lifetime_ns),
    el("p.faint", {}, `waits are ${percent(ratio(job.wait_ns, job.mpi_ns))} of MPI time`),
  ]);
}

const answers = (job) =>
  el("div.answers", {}, wrongAnswer(job), timeAnswer(job), lateAnswer(job), overlapAnswer(job));
