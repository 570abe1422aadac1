// The waits of a traced job, and the work that caused them.

const WAIT_KINDS = {
  "late-sender": "late sender",
  "late-receiver": "late receiver",
  collective: "waiting at a collective",
  transfer: "transfer",
};

// The calls on either side of some work.
function stretchBlocks(job, {from, to}) {
  return [
    from === undefined ? el("p", {}, "after the start of the run") :
                         callBlock(job, "after ", job.calls[from], 0),
    callBlock(job, "before ", job.calls[to], 0),
  ];
}

function causeCard(job, cause) {
  const share = percent(ratio(cause.seconds, job.traced_seconds));
  return el(
    "article.card.warning", {},
    el(
      "h3", {}, el("span.label", {}, cause.ranks),
      `caused ${seconds(cause.seconds)} of waiting, ${share} of the run`),
    cause.hot !== undefined && callBlock(job, "working in ", job.calls[cause.hot], 2),
    cause.in_call ? callBlock(job, "busy in ", job.calls[cause.to], 0) : stretchBlocks(job, cause));
}

// Only those of at least `least` seconds show at first.
function causeCards(job, causes, least) {
  const few = Math.min(causes.filter((cause) => cause.seconds >= least).length, 3);
  return firstFew(causes, few, (cause) => causeCard(job, cause));
}

function causesSection(job) {
  if (job.causes.length === 0) return false;
  const least = job.traced_seconds / 100;
  return section(
    "causes", "Causes of waiting", "the work at the root of each chain of waits; summed over ranks",
    null, job.causes[0].seconds < least && el("p", {}, "None accounts for 1% of the run."),
    causeCards(job, job.causes, least));
}

function waitRow(job, wait) {
  const elsewhere = wait.posted !== wait.call;
  const unlisted = wait.cause_count - wait.causes.length;
  const name = () =>
    [callName(job, job.calls[wait.call], true),
     remark(
       WAIT_KINDS[wait.kind], elsewhere && [", for ", callName(job, job.calls[wait.posted], true)],
       callersApart(job, wait, job.waits, ["call", "posted"], (other) => other.kind === wait.kind)),
  ];
  const details = () =>
    [el(
       "div.stacked", {}, callBlock(job, `on ${wait.ranks}, in `, job.calls[wait.call], 6),
       elsewhere && callBlock(job, "held up by the request of ", job.calls[wait.posted], 0)),
     wait.causes.length > 0 &&
       el(
         "div.stacked", {}, causeCards(job, wait.causes, wait.seconds / 10),
         unlisted > 0 && el("p.faint", {}, `and ${counted(unlisted, "smaller cause")}`)),
  ];
  return {item: wait, name, details};
}

function waitsSection(job) {
  if (job.waits.length === 0) return false;
  const columns = [
    {name: "Call", help: "the call that waited, why, and for which request"},
    {name: "Time", help: "summed over ranks", value: (wait) => wait.seconds, show: seconds},
    {
      name: "Of the run",
      help: "its share of the ranks' traced time",
      value: (wait) => ratio(wait.seconds, job.traced_seconds),
      show: shareCell,
    },
  ];
  const table = sortableTable(columns, job.waits.map((wait) => waitRow(job, wait)));
  return section(
    "waits", "Waits", "each call's time, by its reason; summed over ranks", null, table.elements);
}
