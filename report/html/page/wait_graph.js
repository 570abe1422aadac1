// Draws who waits for whom: places around a ring, and an arrow to each that one waits for.

const MOST_NODES = 8;
const NODE = {
  width: 150,
  height: 62
};

function nodeCentres(count) {
  if (count === 1) return [{x: 0, y: 0}];
  const across = count <= 4 ? 135 : 22 * count + 60;
  const down = count <= 4 ? 90 : 24 * count + 40;
  // Two side by side, four at the corners.
  const first = count % 2 === 1 ? -Math.PI / 2 : -Math.PI / 2 - Math.PI / count;
  const stretch = count === 4 ? 1.2 : 1;
  return Array.from({length: count}, (_, index) => {
    const angle = first + 2 * Math.PI * index / count;
    return {x: stretch * across * Math.cos(angle), y: stretch * down * Math.sin(angle)};
  });
}

// Where the line from a node's centre towards a point leaves the node.
function rim(centre, towards) {
  const [dx, dy] = [towards.x - centre.x, towards.y - centre.y];
  const share = Math.min((NODE.width / 2 + 4) / Math.abs(dx), (NODE.height / 2 + 4) / Math.abs(dy));
  return `${centre.x + dx * share} ${centre.y + dy * share}`;
}

// A `pull` under 1 bends it towards the middle, clear of the nodes in between.
function edgePath(from, to, mutual, pull) {
  if (from === to) {
    const side = from.y > 1 ? 1 : -1;
    const y = from.y + side * (NODE.height / 2 + 3);
    return `M ${from.x - 22} ${y} c -18 ${side * 42} 62 ${side * 42} 44 0`;
  }
  const bend = mutual ? 0.16 : 0;
  const control = {
    x: pull * (from.x + to.x) / 2 + bend * (to.y - from.y),
    y: pull * (from.y + to.y) / 2 - bend * (to.x - from.x),
  };
  return `M ${rim(from, control)} Q ${control.x} ${control.y} ${rim(to, control)}`;
}

function graphNode(job, place, {x, y}, index) {
  const call = job.calls[place.call];
  const inside = place.state === "in_call" || place.state === "polling";
  const line = (text, offset, name = "") => svg(
    "text", {x, y: y + offset, class: name},
    text.length > 19 ? `${text.slice(0, 18)}\u2026` : text);
  const shown = inside ? call : job.calls[place.current];
  const frame = shown && stackOf(job, shown)[shown.user];
  const where =
    frame && (frame.line ? frame.place.split("/").pop() : briefName(frame) || frame.place);
  return svg(
    "a", {href: `#place-${index}`, class: `node ${ROLES[place.role].tone}`},
    svg("title", {}, `${place.ranks}: ${ROLES[place.role].words}`),
    svg("rect", {x: x - NODE.width / 2, y: y - NODE.height / 2, rx: 8, ...NODE}),
    line(place.ranks, where ? -12 : -4, "name"),
    line(inside && call ? call.routine : STATES[place.state] ?? place.state, where ? 5 : 14),
    where && line(where.length > 19 ? `\u2026${where.slice(-18)}` : where, 21));
}

function waitGraph(job) {
  const places = job.places.slice(0, MOST_NODES);
  const centres = nodeCentres(places.length);
  const pull = places.length > 6 ? 0.75 : 1;
  const edges =
    places.flatMap((place, from) => place.edges.filter((to) => to < places.length).map((to) => {
      const tone =
        place.role === "deadlocked" && places[to].role === "deadlocked" ? "error" : "plain";
      return svg(
        "path", {
          class: `edge ${tone} ${place.any_of ? "any" : ""}`,
          "marker-end": `url(#arrow-${tone})`,
          d: edgePath(centres[from], centres[to], places[to].edges.includes(from), pull),
        },
        svg("title", {}, `${place.ranks} \u2192 ${places[to].ranks}`));
    }));
  const marker = (tone) => svg(
    "marker", {
      id: `arrow-${tone}`,
      class: tone,
      viewBox: "0 0 10 10",
      refX: 8,
      refY: 5,
      orient: "auto",
      markerWidth: 6,
      markerHeight: 6,
    },
    svg("path", {d: "M 0 0 L 10 5 L 0 10 z"}));

  const loops = places.some((place, index) => place.edges.includes(index));
  const margin = NODE.height / 2 + (loops ? 40 : 8);
  const side = Math.max(largest(centres.map(({x}) => Math.abs(x))) + NODE.width / 2 + 4, 215);
  const top = largest(centres.map(({y}) => -y)) + margin;
  const bottom = largest(centres.map(({y}) => y)) + margin;
  return svg(
    "svg", {
      viewBox: `${- side} ${- top} ${2 * side} ${top + bottom}`,
      role: "group",
      "aria-label": "Wait-for graph",
    },
    marker("error"), marker("plain"), edges,
    places.map((place, index) => graphNode(job, place, centres[index], index)));
}
