// Puts the page together.

function showJob(run, job) {
  const table = sitesTable(job);
  const charts = [ranksSection(job), matrixSection(job), liveSection(job)];
  for (const chart of charts.slice(job.bins.length > FEW_RANKS ? 1 : 0)) {
    if (chart) chart.classList.add("tile");
  }
  const sections = [
    hangSection(job),
    cardsSection(job, "findings", "Findings", "", [...job.findings, ...nearMisses(job)]),
    cardsSection(
      job, "pending", "Pending requests", "live when the rank stopped; no fault in itself",
      job.pending),
    comparisonSection(run),
    causesSection(job),
    cardsSection(job, "advice", "Advice", "", job.advice),
    timelineSection(job),
    waitsSection(job),
    efficiencySection(job),
    regionsSection(job),
    stretchesSection(job),
    flameSection(job, table.open),
    table.section,
    ...charts,
    notesSection(run, job),
  ].filter((one) => one);

  document.title = `mpireq: ${job.title}`;
  document.querySelector("nav").replaceChildren(
    ...sections.map((one) => el("a", {href: `#${one.id}`}, one.getAttribute("aria-label"))));
  document.querySelector("main").replaceChildren(
    el("h1", {}, job.title, " ", el("span.faint", {}, job.setting.slice(2))), answers(job),
    ...sections);
}

function offerJobs(run) {
  const menu = document.getElementById("job");
  menu.hidden = run.jobs.length < 2;
  fill(
    menu, {onchange: () => showJob(run, run.jobs[menu.selectedIndex])},
    run.jobs.map(
      (job, index) =>
        el("option", {}, `job ${index + 1} of ${run.jobs.length}: ${job.answers.wrong.headline}`)));
  const firstWith = (tone) => run.jobs.findIndex((job) => job.answers.wrong.tone === tone);
  menu.selectedIndex = [firstWith("error"), firstWith("warning"), 0].find((index) => index >= 0);
  showJob(run, run.jobs[menu.selectedIndex]);
}

// Reads the chosen theme, after saving one if it is given. A browser may refuse files any storage.
function savedTheme(theme) {
  try {
    if (theme) localStorage.setItem("mpireq-theme", theme);
    return localStorage.getItem("mpireq-theme");
  } catch {
    return theme;
  }
}

function offerThemes() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const show = (theme) => {
    const dark = theme ? theme === "dark" : system.matches;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light" : "Dark";
    button.onclick = () => show(savedTheme(dark ? "light" : "dark"));
    document.querySelector("canvas")?.dispatchEvent(new Event("repaint"));
  };
  system.onchange = () => show(savedTheme());
  show(savedTheme());
}

function start(run) {
  offerThemes();
  offerJobs(run);
  document.querySelector("footer").textContent = `Run ${run.run}, shown by mpireq ${run.version}`;
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.id === "search") return;
    event.preventDefault();
    document.getElementById("search").focus();
  });
}
