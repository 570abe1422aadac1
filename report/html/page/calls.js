// Shows a call: its routine, the user's own line, and the callers.

const stackOf = (job, call) => call.stack.map((index) => job.frames[index]);

// Where room is short, "app::Grid::swap" is "Grid::swap".
const briefName = (frame) => frame.name.split("::").slice(-2).join("::");

function frameName(frame, brief = false) {
  const place = el("code.place", {}, prose(brief ? frame.brief_place : frame.place));
  if (!frame.name) return place;
  const name = el("span", {title: frame.function}, brief ? briefName(frame) : frame.name);
  return frame.line ? [name, " at ", place] : [name, " ", el("span.faint", {}, place)];
}

function callName(job, call, brief = false) {
  const frame = stackOf(job, call)[call.user];
  if (!call.routine) return frame ? frameName(frame, brief) : "unknown code";
  return [
    el("b", {}, call.routine), frame && [frame.name ? " in " : " at ", frameName(frame, brief)]
  ];
}

// The callers that tell `item` from those others of `items` whose calls have the same names.
// `keys` are the members that hold its calls.
function callersApart(job, item, items, keys, isAlike = () => true) {
  const nameOf = (call) => call && `${call.routine} ${job.frames[call.stack[call.user]]?.place}`;
  const callersOf = (call) => call?.stack.slice(call.user + 1) ?? [];
  const callsOf = (one) => keys.map((key) => job.calls[one[key]]);
  const own = callsOf(item);
  const forks = new Set();
  for (const others of items.filter(isAlike).map(callsOf)) {
    if (others.some((other, index) => nameOf(other) !== nameOf(own[index]))) continue;
    const differences = own.flatMap(
      (call, index) =>
        callersOf(call).filter((frame, depth) => frame !== callersOf(others[index])[depth]));
    if (differences.length > 0) forks.add(differences[0]);
  }
  return [...forks].map((frame) => [", from ", frameName(job.frames[frame], true)]);
}

// Callers past the first `few` are folded, as are the library frames above the user's line.
function callBlock(job, lead, call, few) {
  const stack = stackOf(job, call);
  const frame = stack[call.user];
  const lines = (words, frames) => frames.map((one) => el("p.caller", {}, words, frameName(one)));
  const folded = (summary, content) =>
    content.length > 0 && el("details", {}, el("summary", {}, summary), content);
  const callers = lines("called from ", stack.slice(call.user + 1));
  const cut = call.routine ? "past --stack-depth" : "which could not be read";
  if (call.truncated) callers.push(el("p.caller", {}, `and more callers, ${cut}`));
  const shown = callers.length === few + 1 ? few + 1 : few;
  return el(
    "div.call", {}, el("p", {}, lead, callName(job, call)),
    frame?.source && el("pre", {}, el("span.faint", {}, `${frame.line}`), frame.source),
    folded(`through ${counted(call.user, "library frame")}`, lines("", stack.slice(0, call.user))),
    callers.slice(0, shown),
    folded(
      counted(callers.length - shown, shown ? "more caller" : "caller"), callers.slice(shown)));
}
