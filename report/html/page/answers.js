// The questions at the top.

function answer(question, target, {headline, detail, tone}, ...foot) {
  return el(
    `div.answer.${tone}`, {}, el("h2", {}, el("a", {href: `#${target}`}, question)),
    el("p.headline", {}, headline), detail && el("p", {}, prose(detail)), el("div.foot", {}, foot));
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
  const [top] = job.sites;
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

function efficiencyAnswer(job) {
  const words = job.answers.efficiency;
  return job.profiled_ns > 0 &&
    answer("How efficient is it?", "efficiency", words, meter(job.efficiency.parallel));
}

function waitingAnswer(job) {
  const target = job.causes.length > 0 ? "causes" : "waits";
  return job.answers.waiting && answer("Why is it slow?", target, job.answers.waiting);
}

function answers(job) {
  const first = waitingAnswer(job);
  if (first) first.classList.add("wide");
  return el(
    "div.answers", {}, first, wrongAnswer(job), timeAnswer(job), lateAnswer(job),
    efficiencyAnswer(job));
}
