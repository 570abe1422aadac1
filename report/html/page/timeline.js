// The timeline of a traced job: a row for each rank, of which any span of time can fill the width.

const MOST_COLUMNS = 512;
const FEWEST_STEPS = 8;
const LEAST_DRAG = 8;  // pixels

// The mean of a row's steps, which report/html/activity.cpp packed.
function meanOfSteps(row, from, to) {
  const mean = {waiting: 0, inMpi: 0, calls: new Map()};
  for (let step = from; step < to; ++step) {
    const cell = row.cells[step];
    const inMpi = Math.floor(cell / 101) % 101 / 100 / (to - from);
    const call = Math.floor(cell / 101 ** 2) - 1;
    mean.waiting += cell % 101 / 100 / (to - from);
    mean.inMpi += inMpi;
    if (call >= 0) mean.calls.set(call, (mean.calls.get(call) ?? 0) + inMpi);
  }
  return mean;
}

// The span of steps that is shown, in columns.
class TimeSpan {
  constructor(steps) {
    this.steps = steps;
    this.show(0, steps);
  }

  show(from, length) {
    this.length = Math.min(Math.max(Math.round(length), FEWEST_STEPS), this.steps);
    this.from = Math.max(Math.min(Math.round(from), this.steps - this.length), 0);
    this.columns = Math.min(this.length, MOST_COLUMNS);
  }

  // The time at the share `anchor` of the width stays in its place.
  zoom(factor, anchor) {
    const length = Math.max(this.length / factor, FEWEST_STEPS);
    this.show(this.from + anchor * (this.length - length), length);
  }

  pan(share) {
    this.show(this.from + share * this.length, this.length);
  }

  stepsOf(column) {
    return [column, column + 1].map(
      (at) => this.from + Math.floor(at * this.length / this.columns));
  }
}

function paintTimeline(canvas, rows, span) {
  const height = Math.max(Math.min(Math.floor(512 / rows.length), 36), 4);
  const filled = height > 8 ? height - 2 : height;
  Object.assign(canvas, {width: span.columns, height: rows.length * height});
  canvas.style.height = `${canvas.height}px`;
  const context = canvas.getContext("2d");
  const style = getComputedStyle(document.documentElement);
  const [rest, mpi, wait] = ["--rest", "--mpi", "--wait"].map((one) => style.getPropertyValue(one));
  rows.forEach((row, y) => {
    const bar = (colour, x, width, share) => {
      context.fillStyle = colour;
      context.fillRect(x, (y + 1) * height - share * filled, width, share * filled);
    };
    bar(rest, 0, span.columns, 1);
    for (let x = 0; x < span.columns; ++x) {
      const {waiting, inMpi} = meanOfSteps(row, ...span.stepsOf(x));
      if (inMpi > waiting) bar(mpi, x, 1, inMpi);
      if (waiting > 0) bar(wait, x, 1, waiting);
    }
  });
}

// Marks a drag across `plot`, and gives `onSelect` its ends as shares of the width.
function selectByDragging(plot, onSelect) {
  const mark = el("div.selection", {hidden: true});
  let start;
  const ends = ({clientX}) => {
    const box = plot.getBoundingClientRect();
    return [Math.min(start, clientX), Math.max(start, clientX)].map(
      (x) => Math.min(Math.max((x - box.x) / box.width, 0), 1));
  };
  const stop = () => {
    start = undefined;
    mark.hidden = true;
  };
  const handlers = {
    onpointerdown(event) {
      if (event.button !== 0) return;
      start = event.clientX;
      plot.setPointerCapture(event.pointerId);
    },
    onpointermove(event) {
      if (start === undefined) return;
      const [left, right] = ends(event);
      mark.hidden = Math.abs(event.clientX - start) < LEAST_DRAG;
      mark.style.insetInline = `${left * 100}% ${100 - right * 100}%`;
    },
    onpointerup(event) {
      if (!mark.hidden) onSelect(...ends(event));
      stop();
    },
    onpointercancel: stop,
  };
  fill(plot, handlers, [mark]);
}

// Enough digits to tell apart two moments that lie `gap` nanoseconds from each other.
function moment(nanoseconds, gap) {
  if (nanoseconds === 0) return "0";
  const unit = Math.max(Math.min(Math.floor(Math.log10(nanoseconds) / 3), 3), 0);
  const decimals = Math.min(Math.max(Math.ceil(3 * unit - Math.log10(gap)), 0), 9);
  return `${fixed(nanoseconds / 1000 ** unit, decimals)} ${["ns", "us", "ms", "s"][unit]}`;
}

function timelineSection(job) {
  if (!job.activity) return false;
  const {step_ns, rows} = job.activity;
  const span = new TimeSpan(rows[0].cells.length);
  const canvas = el("canvas");
  const cursor = el("div.cursor", {hidden: true});
  const plot = el("div.timeline", {}, canvas, cursor);
  const times = el("div.x-axis.ends");
  const status = el("span", {"aria-live": "polite"});
  const timeOf = (step) => moment(step * step_ns, span.length * step_ns / span.columns);
  let anchor = 0.5;

  const visit = (x, y) => {
    cursor.hidden = x === undefined;
    anchor = cursor.hidden ? 0.5 : (x + 0.5) / span.columns;
    if (cursor.hidden) return "";
    cursor.style.cssText = `left: ${x / span.columns * 100}%; width: ${100 / span.columns}%;` +
      `top: ${y / rows.length * 100}%; height: ${100 / rows.length}%`;
    const {first, last} = rows[y];
    const [from, to] = span.stepsOf(x);
    const {waiting, inMpi, calls} = meanOfSteps(rows[y], from, to);
    const [[call] = []] = [...calls].sort((one, other) => other[1] - one[1]);
    const mostly = call === undefined ?
      "" :
      `, mostly ${el("span", {}, callName(job, job.calls[call], true)).textContent}`;
    const doing = `${percent(waiting)} waiting, ${percent(inMpi)} in MPI${mostly}`;
    return `${first === last ? `rank ${first}` : `ranks ${first}-${last}`}, ` +
      `${timeOf(from)} to ${timeOf(to)}: ${inMpi > 0 ? doing : "outside MPI"}`;
  };
  const readout = readoutOf(plot, "Timeline", () => span.columns, rows.length, "", visit);

  const isWhole = () => span.length === span.steps;
  const actions = [
    ["Zoom in", ["+", "="], (at) => span.zoom(2, at), () => span.length <= FEWEST_STEPS],
    ["Zoom out", ["-"], (at) => span.zoom(0.5, at), isWhole],
    ["Earlier", ["PageUp"], () => span.pan(-0.5), () => span.from === 0],
    ["Later", ["PageDown"], () => span.pan(0.5), () => span.from + span.length === span.steps],
    ["Show all", ["Escape"], () => span.show(0, span.steps), isWhole],
  ].map(([name, keys, change, isSpent]) => {
    const act = (at) => {
      change(at);
      draw();
    };
    return {keys, act, isSpent, button: el("button", {onclick: () => act(0.5)}, name)};
  });

  function draw() {
    paintTimeline(canvas, rows, span);
    const marks = [0, 0.5, 1].map((share) => timeOf(span.from + share * span.length));
    times.replaceChildren(...marks.map((mark) => el("span", {}, mark)));
    status.textContent =
      isWhole() ? "drag across it to zoom in" : `zoomed in on ${marks[0]} to ${marks[2]}`;
    for (const {button, isSpent} of actions) button.ariaDisabled = isSpent();
    if (!cursor.hidden) readout.refresh();
  }

  selectByDragging(plot, (left, right) => {
    span.show(span.from + left * span.length, (right - left) * span.length);
    draw();
  });
  plot.addEventListener("keydown", (event) => {
    const action = actions.find(({keys}) => keys.includes(event.key));
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action.act(anchor);
  });
  canvas.addEventListener("repaint", draw);
  draw();
  return section(
    "timeline", "Timeline", status, el("div.choice", {}, actions.map(({button}) => button)),
    el(
      "div.chart.rows", {}, axis("y-axis", rows.map((row) => row.first), 16), plot, times, readout),
    legend(
      [["wait", "waiting for a rank"], ["mpi", "other time in MPI"], ["rest", "outside MPI"]]));
}
