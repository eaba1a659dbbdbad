// The source, with each line's share of the time and its advice.
const sourceView = (() => {
  const CONTEXT = 3, LEAST_SHARE = 0.0005;
  let profile, rows = new Map();
  const keyOf = (file, line) => `${line}:${file}`;

  // The costliest file first. Each has its lines that took time or have advice, by number.
  function filesOf() {
    const files = new Map();
    const entry = ({ file, line }) => {
      if (!files.has(file)) files.set(file, new Map());
      const lines = files.get(file);
      if (!lines.has(line)) lines.set(line, { busy: PIPES.map(() => 0), instructions: 0, api: "", advice: [], callers: [] });
      return lines.get(line);
    };
    for (const line of profile.lines) {
      const known = entry(line);
      known.busy = known.busy.map((us, pipe) => us + line.busy_us[pipe]);
      known.instructions += line.instructions;
      known.api = line.api;
      known.callers = line.callers ?? [];
    }
    for (const advice of profile.advice) if (advice.file) entry(advice).advice.push(advice);
    const cost = ([, lines]) => sum([...lines.values()].map((line) => sum(line.busy)));
    return [...files].sort((a, b) => cost(b) - cost(a));
  }

  function numbersToShow(lines, text) {
    const numbers = new Set(lines.keys());
    for (const number of text ? lines.keys() : []) {
      for (let near = Math.max(1, number - CONTEXT); near <= Math.min(text.length, number + CONTEXT); ++near) numbers.add(near);
    }
    if (byId("whole").checked) text?.forEach((_, i) => numbers.add(i + 1));
    return [...numbers].sort((a, b) => a - b);
  }

  const row = (attributes, ...cells) => html("tr", attributes, cells.map((cell) => html("td", {}, cell)));

  function lineRow(number, text, line, totalUs, mostUs) {
    const us = line ? sum(line.busy) : 0;
    if (!(us > LEAST_SHARE * totalUs)) return row({}, "", "", "", `${number}`, text);
    const pipes = PIPE_ORDER.filter((pipe) => line.busy[pipe] > 0);
    const title = [`${counted(line.instructions, "instruction")}, over all cores`,
      ...pipes.map((pipe) => `${PIPES[pipe]}: ${microseconds(line.busy[pipe])}`)].join("\n");
    const parts = pipes.map((pipe) => [line.busy[pipe] / mostUs, pipeColour(pipe)]);
    return row({ title }, microseconds(us / profile.cores.length), percent(us / totalUs, 1), bar(parts), `${number}`, text);
  }

  function draw() {
    const files = filesOf(), times = files.flatMap(([, lines]) => [...lines.values()].map((line) => sum(line.busy)));
    const totalUs = sum(times), mostUs = Math.max(...times);
    rows = new Map();
    show("source", files.map(([file, lines]) => {
      const text = sources.get(file);
      const body = numbersToShow(lines, text).map((number, i, numbers) => {
        const line = lines.get(number);
        const shown = lineRow(number, text?.[number - 1] ?? line.api, line, totalUs, mostUs);
        rows.set(keyOf(file, number), shown);
        return [
          text && i > 0 && number > numbers[i - 1] + 1 ? row({ class: "gap" }, "", "", "", "⋯", "") : [],
          shown,
          line?.callers.length > 0
            ? row({ class: "muted" }, "", "", "", "", `called from ${line.callers.map((caller) => `${placeOf(caller)} (about ${percent(caller.share)})`).join(", ")}`)
            : [],
          (line?.advice ?? []).map((advice) => row({ class: "note" }, "", "", "", "", advice.message)),
        ];
      });
      return [html("h3", {}, !file ? "Outside any known line" : text ? file : `${file} (its text could not be read)`), html("table", {}, body)];
    }));
  }

  byId("whole").addEventListener("change", draw);
  return {
    show(shown) {
      profile = shown;
      draw();
    },
    reveal({ file, line }) {
      byId("source").querySelector(".chosen")?.classList.remove("chosen");
      const found = rows.get(keyOf(file, line));
      found?.classList.add("chosen");
      found?.scrollIntoView({ block: "center", behavior: "smooth" });
    },
  };
})();
