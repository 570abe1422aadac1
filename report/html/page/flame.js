// The flame graph of MPI time: callers on top, routines at the bottom.

const FLAME_ROW = 24;
const NARROWEST = 0.003;
const FAMILIES = [
  ["flame-wait", "Wait and Test calls", /_(Wait|Test|Parrived|Request_get_status)/],
  ["flame-collective", "collectives", /barrier|bcast|gather|scatter|alltoall|reduce|scan/i],
  ["flame-message", "point-to-point", /send|recv|probe|_Start|_Pready/i],
  ["flame-other", "other routines", /./],
];

function flameTree(job) {
  const node = (parent, more) => ({parent, time: 0, children: new Map(), colour: "frame", ...more});
  const root = node(null, {name: "all MPI time"});
  const descend = (parent, key, time, more) => {
    if (!parent.children.has(key)) parent.children.set(key, node(parent, more));
    parent.children.get(key).time += time;
    return parent.children.get(key);
  };
  const add = (site, {call: index, time_ns}) => {
    const call = job.calls[index];
    const stack = stackOf(job, call);
    let at = call.truncated ? descend(root, null, time_ns, {name: "past --stack-depth"}) : root;
    for (const frame of [...stack].reverse()) {
      at = descend(
        at, `${frame.module} ${frame.function || frame.place}`, time_ns,
        {name: briefName(frame) || frame.place, full: frame.name});
    }
    const [colour] = FAMILIES.find((family) => family[2].test(call.routine)) ?? ["frame"];
    const place = stack[call.user] ? ` at ${stack[call.user].brief_place}` : "";
    const forks = site.stack_count === 1 && site.stacks[0].forks;
    const name = `${call.routine}${place}${forks ? `, ${forks}` : ""}`;
    descend(at, site, time_ns, {name, site, colour});
    root.time += time_ns;
  };
  for (const site of job.sites) {
    for (const stack of site.stacks.filter((one) => one.time_ns > 0)) add(site, stack);
  }
  const rest = sum(job.routines.map((routine) => routine.time_ns)) - root.time;
  if (rest > root.time * 1e-9) {
    descend(root, "", rest, {name: "sites left out"});
    root.time += rest;
  }
  return root;
}

// The boxes of the nodes from the root to `zoomed`, at full width, and of those below it.
function flameBoxes(zoomed) {
  const boxes = [];
  for (let node = zoomed.parent; node; node = node.parent) boxes.unshift({node, left: 0, width: 1});
  boxes.forEach((box, depth) => {
    box.depth = depth;
    box.isCaller = true;
  });
  const place = (node, left, depth) => {
    if (node.time / zoomed.time < NARROWEST) return;
    boxes.push({node, left, depth, width: node.time / zoomed.time});
    for (const child of [...node.children.values()].sort((one, other) => other.time - one.time)) {
      place(child, left, depth + 1);
      left += child.time / zoomed.time;
    }
  };
  place(zoomed, 0, boxes.length);
  return boxes;
}

function flameSection(job, openSite) {
  const root = flameTree(job);
  if (root.time === 0) return false;
  const graph =
    el("div.flame", {role: "group", "aria-label": "Flame graph; the arrow keys move in it"});
  const readout = el("p.readout");
  const describe = (node) => {
    // A call within another has its own box, but counts once in the job's MPI time.
    const time = node === root ? job.mpi_ns : node.time;
    const whole =
      node.site?.time_ns > time ? `; ${duration(node.site.time_ns)} from all callers` : "";
    return `${node.full || node.name}: ${duration(time)}, ${
      percent(ratio(time, job.mpi_ns))} of MPI time${whole}`;
  };
  const status = el("span", {"aria-live": "polite"});
  const back = el("div.choice", {}, el("button", {onclick: () => zoom(root).focus()}, "Show all"));
  let boxes = [];

  const onKey = (event, box) => {
    const row = boxes.filter((other) => other.depth === box.depth);
    const targets = {
      ArrowLeft: row[row.indexOf(box) - 1],
      ArrowRight: row[row.indexOf(box) + 1],
      ArrowUp: boxes.find((other) => other.node === box.node.parent),
      ArrowDown: boxes.find((other) => other.node.parent === box.node),
    };
    if (event.key in targets) event.preventDefault();
    targets[event.key]?.button.focus();
    if (event.key === "Escape") zoom(root).focus();
  };
  const button = (box) => el(
    `button.${box.isCaller ? "outer" : ""}`, {
      tabindex: -1,
      "aria-label": describe(box.node),
      style:
        `left: ${box.left * 100}%; width: ${box.width * 100}%; top: ${box.depth * FLAME_ROW}px;` +
        `background: var(--${box.node.colour})`,
      onclick: () => (box.node.site ? openSite(box.node.site) : zoom(box.node).focus()),
      onkeydown: (event) => onKey(event, box),
      onpointerenter: () => {
        readout.textContent = describe(box.node);
      },
      onfocus() {
        readout.textContent = describe(box.node);
        for (const other of boxes) other.button.tabIndex = other === box ? 0 : -1;
      },
    },
    box.width > 0.035 && box.node.name);

  function zoom(node) {
    back.hidden = node === root;
    status.textContent =
      back.hidden ? "width is MPI time, summed over ranks" : `zoomed in on ${describe(node)}`;
    boxes = flameBoxes(node);
    for (const box of boxes) box.button = button(box);
    graph.style.height = `${(largest(boxes.map((box) => box.depth)) + 1) * FLAME_ROW}px`;
    graph.replaceChildren(...boxes.map((box) => box.button));
    return boxes.find((box) => box.node === node).button;
  }

  zoom(root).tabIndex = 0;
  readout.textContent = "Choose a function to zoom in, or a routine to open its row in the table.";
  return section("flame", "Flame graph", status, back, graph, readout, legend(FAMILIES));
}
