// Where the ranks of an unfinished job stood.

const ROLES = {
  failed_first: {tone: "error", words: "failed first"},
  left_early: {tone: "error", words: "left early"},
  deadlocked: {tone: "error", words: "deadlocked"},
  likely_deadlocked: {tone: "warning", words: "likely deadlocked"},
  holds_up: {tone: "warning", words: "holding up others"},
  waiting: {tone: "", words: "waiting"},
  none: {tone: "", words: "not waiting"},
};
const STATES = {
  outside: "outside MPI",
  finalized: "finalized",
  missing: "left no file"
};
const LEADS = {
  in_call: "in ",
  polling: "polling with ",
  outside: "outside MPI, last in "
};

const aside = (text) => text && ` (${text})`;

function placeCard(job, place) {
  const {tone, words} = ROLES[place.role];
  const lead = place.call !== undefined && LEADS[place.state];
  const facts = [
    place.waits_for ? `waiting for ${place.waits_for}${aside(place.arguments)}` : place.arguments,
    place.idle_ns > 0 && `no progress in ${duration(place.idle_ns)}`,
  ].filter((part) => part);
  return el(
    `article.card.${tone}`, {id: `place-${job.places.indexOf(place)}`},
    el("h3", {}, el("span.label", {}, words), place.ranks),
    facts.length > 0 && el("p", {}, facts.join("; ")),
    place.motion && callBlock(job, `${place.motion} in `, job.calls[place.current], 2),
    lead ? callBlock(job, lead, job.calls[place.call], 0) : el("p", {}, STATES[place.state]),
    place.process && el("p.faint", {}, place.process),
    place.requests.map(
      (one) => callBlock(
        job, `for ${counted(one.count, "request")}${aside(one.arguments)} of `, job.calls[one.call],
        0)));
}

function hangSection(job) {
  if (job.places.length === 0) return false;
  const key = ["an arrow points at the ranks that are waited for"];
  if (job.places.some((place) => place.any_of)) key.push("dashed, any one of them would do");
  if (job.unproven) key.push(`no deadlock is proven, as ${job.unproven}`);
  if (job.places.length > MOST_NODES) {
    key.push(`the graph shows the first ${MOST_NODES} of ${job.places.length} places`);
  }
  return section(
    "standing", "Who waits for whom", key.join("; "), null,
    el(
      "div.hang", {}, waitGraph(job),
      el("div", {}, firstFew(job.places, MOST_NODES, (place) => placeCard(job, place)))));
}

// Less those that a finding already tells of.
const nearMisses = (job) => job.near_misses.filter(
  (miss) =>
    !job.findings.some((finding) => [finding.message, ...finding.lines].includes(miss.message)));
