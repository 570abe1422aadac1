// What changed since the run that --compare names.

function changedFinding(comparison, {check, severity, message, call}, isNew) {
  return el(
    `article.card.${isNew ? severity : "good"}`, {},
    el(
      "h3", {}, el("span.label", {}, isNew ? `new ${severity}` : "gone"), prose(message),
      el("code.tag", {}, check)),
    callBlock(comparison, "at ", comparison.calls[call], 0));
}

function changedLine(comparison, line) {
  const lead = line.is_work ? "work before " : "";
  const call = comparison.calls[line.call];
  return {
    item: line,
    name: () => [lead, callName(comparison, call, true)],
    details: () => callBlock(comparison, lead, call, 6),
  };
}

function changeCell(size, line) {
  if (size === 0) return "none";
  const slower = line.seconds_after > line.seconds_before;
  return el(
    `b.change.${slower ? "error" : "good"}`, {},
    `${seconds(size)} ${slower ? "slower" : "faster"}`);
}

function comparisonSection({comparison}) {
  if (!comparison) return false;
  const help = "summed over ranks";
  const change = {
    name: "Change",
    help,
    value: (line) => Math.abs(line.seconds_after - line.seconds_before),
    show: changeCell,
  };
  const columns = [
    {name: "Line", help: "a call, or the work outside MPI that ends at it"},
    {name: "Before", help, value: (line) => line.seconds_before || undefined, show: seconds},
    {name: "Now", help, value: (line) => line.seconds_after || undefined, show: seconds},
    change,
  ];
  const rows = comparison.lines.map((line) => changedLine(comparison, line));
  const findings = [
    ...comparison.new_findings.map((finding) => [finding, true]),
    ...comparison.gone_findings.map((finding) => [finding, false]),
  ];
  return section(
    "comparison", "Comparison", `all jobs of this run against run ${comparison.earlier_run}`, null,
    el(
      "div.stacked", {},
      el(
        "div", {}, findings.length === 0 && "No finding is new, and none is gone.",
        firstFew(findings, 5, (one) => changedFinding(comparison, ...one))),
      rows.length > 0 && el("div", {}, sortableTable(columns, rows, change).elements)));
}
