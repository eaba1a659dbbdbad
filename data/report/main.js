// The list of launches, and the summary of the chosen one.
const kernels = data.runs.flatMap((run) => run.kernels.map((kernel, index) => ({ ...kernel, run, index })));
const comparing = data.runs.length > 1;

function showLaunches(current) {
  const longest = Math.max(...kernels.map((kernel) => kernel.profile.task_us));
  const cells = (tag, target, ...rest) => [...(comparing ? [target] : []), ...rest].map((cell) => html(tag, {}, cell));
  const leftOut = sum(data.runs.map((run) => run.left_out));
  byId("launches-panel").hidden = kernels.length < 2;
  show("launches",
    html("tr", {}, cells("th", "Target", "Kernel", "Launches", "Blocks", "Limit", "Predicted", "")),
    kernels.map((kernel) => {
      const { profile } = kernel, click = () => showKernel(kernel), keydown = (event) => event.key === "Enter" && click();
      return html("tr", { class: kernel === current ? "chosen" : "", tabindex: 0, click, keydown },
        cells("td", kernel.run.label, kernel.title, `${kernel.count}`, `${profile.blocks}`, kernel.statements[0]?.headline ?? "",
          [microseconds(profile.task_us), html("small", {}, ` ${kernel.band}`)], bar([[profile.task_us / longest, "var(--accent)"]])));
    }),
    leftOut > 0 ? html("tr", {}, html("td", { colspan: 6, class: "muted" }, `${leftOut} cheaper kinds of launch are not shown.`)) : []);
}

function showCards({ profile, band, count, statements }) {
  const { low, high } = profile.accuracy, us = profile.task_us;
  const range = high > 0 ? `${microseconds(us * low)} to ${microseconds(us * high)}: ` : "";
  const time = { topic: count > 1 ? `Predicted time, median of ${count}` : "Predicted time", headline: microseconds(us), detail: range + band };
  show("cards", [time, ...statements].map(({ topic, headline, detail }) =>
    html("div", { class: "card" }, html("small", {}, topic), html("b", {}, headline), html("small", {}, detail.replace(/ us\b/g, " µs")))));
}

function showAdvice(profile) {
  byId("advice-panel").hidden = profile.advice.length === 0;
  show("advice", profile.advice.map((advice) => {
    const gain = advice.gain_us === undefined
      ? html("small", {}, "gain not predicted")
      : html("b", { title: "Predicted gain" }, `−${microseconds(advice.gain_us)} (${percent(advice.gain_us / profile.task_us)})`);
    const place = advice.file ? html("button", { class: "place", click: () => sourceView.reveal(advice) }, placeOf(advice)) : [];
    return html("div", { class: "advice" }, gain, html("span", {}, place, " ", advice.message));
  }));
}

function showKernel(kernel) {
  const { profile } = kernel;
  document.title = `${kernel.title} · predicted time · ascsim`;
  show("title", kernel.title);
  show("subtitle", `${profile.soc} at ${profile.clock_mhz} MHz · ${counted(profile.blocks, "block")}`);
  showLaunches(kernel);
  showCards(kernel);
  showAdvice(profile);
  showPipes(profile);
  showLoad(profile);
  showRoofline(profile);
  showBuffers(profile);
  sourceView.show(profile);
  // Last, when the page has its final width.
  const peers = kernels.filter((other) => other.index === kernel.index);
  timeline.show(profile, Math.max(...peers.map((other) => other.profile.task_us)));
}

showKernel(greatest(kernels.filter((kernel) => kernel.run === data.runs[0]), (kernel) => kernel.count * kernel.profile.task_us));
