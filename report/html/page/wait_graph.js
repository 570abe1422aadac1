// Draws who waits for whom: places in a column, and an arrow to each that one waits for.

const MOST_NODES = 8;
const NODE_LINE = 17;
const NODE_GAP = 22;
const NODE_LETTERS = 48;  // of one line; a longer name goes on in the next

function nodeLines(job, place) {
  const call = job.calls[place.call];
  const inside = place.state === "in_call" || place.state === "polling";
  const shown = inside ? call : job.calls[place.current];
  const frame = shown && stackOf(job, shown)[shown.user];
  const texts = [
    place.ranks,
    inside && call ? call.routine : STATES[place.state] ?? place.state,
    frame && (frame.line ? frame.brief_place : briefName(frame) || frame.place),
  ];
  const pieces = new RegExp(`.{1,${NODE_LETTERS}}`, "gu");
  return texts.flatMap(
    (text, index) => (text?.match(pieces) ?? []).map((piece) => ({piece, isName: index === 0})));
}

function widthOfNodes(nodes) {
  const context = el("canvas").getContext("2d");
  const widthOf = ({piece, isName}) => {
    context.font = `${isName ? "bold 13px" : "12px"} system-ui, sans-serif`;
    return context.measureText(piece).width;
  };
  return Math.max(largest(nodes.flatMap(({lines}) => lines.map(widthOf))) + 20, 140);
}

// Gives its path, and how far it reaches from the middle. Between neighbours it is straight. The
// others go down on the right and up on the left.
function edgeShape(nodes, from, to, width) {
  const [start, end] = [nodes[from], nodes[to]];
  const side = to >= from ? 1 : -1;
  const distance = Math.abs(to - from);
  if (distance === 1) {
    const [y1, y2] =
      side > 0 ? [start.top + start.height, end.top - 2] : [start.top, end.top + end.height + 2];
    return {d: `M ${side * 16} ${y1} V ${y2}`, reach: 0};
  }
  const y1 = start.top + start.height / 2 + side * 10;
  const y2 = end.top + end.height / 2 - side * 10;
  const [x, bulge] = [side * (width / 2 + 2), side * (30 + 8 * distance)];
  return {
    d: `M ${x} ${y1} C ${x + bulge} ${y1} ${x + bulge} ${y2} ${x} ${y2}`,
    reach: Math.abs(x + 0.75 * bulge),
  };
}

function graphNode({place, lines, top, height}, index, width) {
  const {tone, words} = ROLES[place.role];
  return svg(
    "a", {href: `#place-${index}`, class: `node ${tone}`},
    svg("title", {}, `${place.ranks}: ${words}`),
    svg("rect", {x: -width / 2, y: top, rx: 8, width, height}),
    lines.map(
      ({piece, isName}, line) =>
        svg("text", {y: top + (line + 1) * NODE_LINE + 1, class: isName ? "name" : ""}, piece)));
}

function arrowhead(tone) {
  return svg(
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
}

function waitGraph(job) {
  let bottom = -NODE_GAP;
  const nodes = job.places.slice(0, MOST_NODES).map((place) => {
    const lines = nodeLines(job, place);
    const node = {place, lines, top: bottom + NODE_GAP, height: lines.length * NODE_LINE + 10};
    bottom = node.top + node.height;
    return node;
  });
  const width = widthOfNodes(nodes);
  let side = width / 2;
  const edge = (place, from, to) => {
    const target = nodes[to].place;
    const tone = place.role === "deadlocked" && target.role === "deadlocked" ? "error" : "plain";
    const {d, reach} = edgeShape(nodes, from, to, width);
    side = Math.max(side, reach);
    return svg(
      "path",
      {class: `edge ${tone} ${place.any_of ? "any" : ""}`, "marker-end": `url(#arrow-${tone})`, d},
      svg("title", {}, `${place.ranks} \u2192 ${target.ranks}`));
  };
  const edges = nodes.map(
    ({place}, from) =>
      place.edges.filter((to) => to < nodes.length).map((to) => edge(place, from, to)));
  return svg(
    "svg", {
      viewBox: [-side - 4, -4, 2 * side + 8, bottom + 8].join(" "),
      width: 2 * side + 8,
      role: "group",
      "aria-label": "Wait-for graph",
    },
    arrowhead("error"), arrowhead("plain"), edges,
    nodes.map((node, index) => graphNode(node, index, width)));
}
