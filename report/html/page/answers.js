// The four questions at the top.

function answer(question, target, { headline, detail, tone }, ...foot) {
  return el(`div.answer.${tone}`, {},
    el("h2", {}, el("a", { href: `#${target}` }, question)),
    el("p.headline", {}, headline),
    detail && el("p.detail", {}, detail),
    el("div.foot", {}, foot));
}

function wrongAnswer(job) {
  const words = job.answers.wrong;
  const [finding] = job.findings;
  const { created, live } = job.requests;
  const target = job.places.length > 0 ? "standing" : finding ? "findings" : "sites";
  let foot = el("p.faint", {}, `${counted(created, "request")} followed; ${commas(live)} still live`);
  if (finding) foot = callName(job, job.calls[finding.calls[0].call], true);
  const detail = [job.summary || finding?.message, words.detail].filter((part) => part).join("; ");
  return answer("Is anything wrong?", target, { ...words, detail }, foot);
}

function timeAnswer(job) {
  const [top] = [...job.sites].sort((left, right) => right.time_ns - left.time_ns);
  return answer("Where does the MPI time go?", "sites", job.answers.time, job.mpi_ns > 0 && top &&
    el("p", {}, `${percent(ratio(top.time_ns, job.mpi_ns))} of it is `,
      callName(job, job.calls[top.call], true)));
}

function lateAnswer(job) {
  const tone = job.bins.some((bin) => bin.late) ? "warning" : "";
  const columns = job.bins.map((bin) => ({ parts: [bin.least_ns ?? 0], late: bin.late }));
  return answer("Which rank is late?", "ranks", { ...job.answers.late, tone }, columns.length > 1 &&
    [columnsOf(columns, ["mpi"], true), el("p.faint", {}, "time in MPI, by rank")]);
}

function overlapAnswer(job) {
  const { work_ns, lifetime_ns } = job.overlap;
  const words = job.answers.overlap;
  // Its detail goes on from the headline, so it takes no capital.
  return lifetime_ns === 0 ? answer("Does communication overlap?", "sites", words) :
    answer("Does communication overlap?", "sites", { ...words, detail: "" },
      el("p", {}, words.detail), el("div.foot", {}, meter(work_ns / lifetime_ns)));
}

const answers = (job) =>
  el("div.answers", {}, wrongAnswer(job), timeAnswer(job), lateAnswer(job), overlapAnswer(job));
