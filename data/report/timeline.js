// Two canvases on one axis of time: a band for each pipe with a thin lane for every core, and the chosen core's pipes in wide ones.
const timeline = (() => {
  const GUTTER = 96, AXIS = 20, OVERVIEW_HEIGHT = 300, BAND = 28, LANE = 24, SHADES = 8, SHORTEST_VIEW_US = 0.01;
  const overview = byId("overview"), detail = byId("detail");
  // Of each canvas: {core, top, height, lanes: [{pipe, top, height}]}.
  const rows = new Map([[overview, []], [detail, []]]);
  let profile, chosen, bands, length = 1, from = 0, to = 1, plotWidth = 1, colours, drag = null;

  const xOf = (us) => GUTTER + ((us - from) / (to - from)) * plotWidth;
  const timeAt = (x) => from + ((x - GUTTER) / plotWidth) * (to - from);
  const spansOf = (core, pipe) => core.timeline[pipe];
  const usedPipes = (cores) => PIPE_ORDER.filter((pipe) => cores.some((core) => spansOf(core, pipe).length > 0));

  // Spans are [start, end, busy, line, instructions], in order of time.
  function firstEndingAfter(spans, us) {
    let low = 0, high = spans.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (spans[middle][1] < us) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function rowOf(core, pipes, top, laneHeight, gap) {
    const lanes = pipes.map((pipe, i) => ({ pipe, top: top + i * (laneHeight + gap), height: laneHeight }));
    return { core, top, height: Math.max(1, pipes.length) * (laneHeight + gap) - gap, lanes };
  }

  function layOutOverview() {
    // A scalar unit that only issues calls would be noise here.
    const matters = (pipe, cores) => pipe !== 0 || cores.some((core) => core.busy_us[0] > 0.25 * profile.task_us);
    const sides = sidesOf(profile).map(([, cores]) => [cores, usedPipes(cores).filter((pipe) => matters(pipe, cores))]);
    const lanes = sum(sides.map(([cores, pipes]) => cores.length * Math.max(1, pipes.length)));
    const laneHeight = clamp(Math.round(OVERVIEW_HEIGHT / lanes), 1, 6);
    const list = [];
    let top = AXIS;
    bands = [];
    for (const [cores, pipes] of sides) {
      for (const pipe of pipes.length > 0 ? pipes : [0]) {
        const height = Math.max(laneHeight, Math.ceil(BAND / cores.length));
        bands.push({ top, pipe, cores: counted(cores.length, `${unitName(cores[0].unit)} core`) });
        list.push(...cores.map((core, i) => rowOf(core, [pipe], top + i * height, height, 0)));
        top += cores.length * height + 8;
      }
    }
    rows.set(overview, list);
  }

  // The chosen core, with the others of its block in a mixed kernel.
  function layOutDetail() {
    const mixed = sidesOf(profile).length > 1;
    const together = (core) => core === chosen || (mixed && core.blocks[0]?.block === chosen.blocks[0]?.block);
    const list = [];
    let top = 22;
    for (const core of profile.cores.filter(together)) {
      list.push(rowOf(core, usedPipes([core]), top, mixed ? 16 : LANE, 3));
      top += list.at(-1).height + 24;
    }
    rows.set(detail, list);
  }

  function begin(canvas) {
    const last = rows.get(canvas).at(-1), height = last ? last.top + last.height + 4 : AXIS;
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    return pen;
  }

  function fillBetween(pen, startUs, endUs, top, height) {
    const left = Math.max(GUTTER, xOf(startUs)), right = Math.min(GUTTER + plotWidth, xOf(endUs));
    if (right > left) pen.fillRect(left, top, right - left, height);
  }

  function hatching(pen) {
    const tile = html("canvas", { width: 7, height: 7 }).getContext("2d");
    tile.fillStyle = colours.muted;
    for (let i = 0; i < 7; ++i) tile.fillRect(i, 6 - i, 1, 1);
    return pen.createPattern(tile.canvas, "repeat");
  }

  // Spans too narrow to see add up in their pixels, so that a lane's shade is how busy it is.
  function drawLane(pen, core, lane) {
    const spans = spansOf(core, lane.pipe), wide = lane.height > 10;
    const cover = new Float32Array(plotWidth + 1);
    for (let i = firstEndingAfter(spans, from); i < spans.length && spans[i][0] < to; ++i) {
      const [start, end, busy, line, instructions] = spans[i];
      const left = Math.max(0, xOf(start) - GUTTER), right = Math.min(plotWidth, xOf(end) - GUTTER);
      const density = end > start ? Math.min(1, busy / (end - start)) : 1;
      if (right - left < (wide && instructions === 1 ? 4 : 24)) {
        for (let x = Math.floor(left); x < right; ++x) cover[x] += density * (Math.min(right, x + 1) - Math.max(left, x));
        continue;
      }
      pen.globalAlpha = 0.2 + 0.8 * density;
      pen.fillStyle = colours[PIPES[lane.pipe]];
      pen.fillRect(GUTTER + left, lane.top, right - left - (wide ? 1 : 0), lane.height);
      const name = profile.lines[line]?.api;
      if (wide && name && right - left > 24 && pen.measureText(name).width + 8 < right - left) {
        pen.globalAlpha = 1;
        pen.fillStyle = density > 0.6 ? "#fff" : colours.text;
        pen.fillText(name, GUTTER + left + 4, lane.top + lane.height / 2 + 1);
      }
    }
    pen.fillStyle = colours[PIPES[lane.pipe]];
    const shade = (x) => Math.min(SHADES, Math.ceil(cover[x] * SHADES - 0.001));
    for (let x = 0, next = 1; x < plotWidth; x = next++) {
      while (next < plotWidth && shade(next) === shade(x)) ++next;
      if (shade(x) <= 0) continue;
      pen.globalAlpha = 0.15 + (0.85 * shade(x)) / SHADES;
      pen.fillRect(GUTTER + x, lane.top, next - x, lane.height);
    }
    pen.globalAlpha = 1;
  }

  function drawRows(pen, list) {
    const idle = hatching(pen), lastEnd = Math.max(...profile.cores.map((core) => core.end_us));
    for (const { core, top, height, lanes } of list) {
      pen.fillStyle = colours.track;
      for (const lane of lanes) fillBetween(pen, workStart(core), core.end_us, lane.top, lane.height);
      pen.fillStyle = idle;
      fillBetween(pen, core.end_us, lastEnd, top, height);
      for (const lane of lanes) drawLane(pen, core, lane);
      pen.fillStyle = colours.text;
      for (const block of core.blocks.slice(1)) {
        const x = xOf(block.start_us);
        if (x >= GUTTER && xOf(block.end_us) - x > 12) pen.fillRect(x, top, 1, height);
      }
    }
  }

  function drawAxis(pen) {
    const rough = ((to - from) * 100) / plotWidth, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const digits = Math.max(0, -Math.floor(Math.log10(step)));
    for (let tick = Math.ceil(from / step); tick * step <= to; ++tick) {
      const x = Math.round(xOf(tick * step));
      pen.fillStyle = colours.rule;
      pen.fillRect(x, 2, 1, overview.clientHeight);
      pen.fillStyle = colours.muted;
      if (x + 50 < overview.clientWidth) pen.fillText(`${(tick * step).toFixed(digits)} µs`, x + 4, 9);
    }
  }

  // Until then the core is being started, and loads its code.
  const workStart = (core) => spansOf(core, 0)[0]?.[0] ?? core.start_us;

  function labelStartUp(pen, endUs, y) {
    const right = Math.min(xOf(endUs), GUTTER + plotWidth), text = "start-up", width = pen.measureText(text).width;
    pen.fillStyle = colours.muted;
    if (right - GUTTER > width + 8) pen.fillText(text, (GUTTER + right - width) / 2, y);
  }

  function drawOverview() {
    const pen = begin(overview), list = rows.get(overview);
    drawAxis(pen);
    drawRows(pen, list);
    for (const { top, pipe, cores } of bands) {
      pen.fillStyle = colours.text;
      pen.fillText(PIPES[pipe], 0, top + 6);
      pen.fillStyle = colours.muted;
      pen.fillText(cores, 0, top + 20, GUTTER - 12);
      labelStartUp(pen, Math.min(...profile.cores.map(workStart)), top + 12);
    }
    pen.fillStyle = colours.accent;
    for (const { core, top, height } of list) if (core === chosen) pen.fillRect(GUTTER - 8, top + height / 2 - 1.5, 6, 3);
  }

  function drawDetail() {
    const pen = begin(detail);
    drawRows(pen, rows.get(detail));
    for (const { core, top, lanes } of rows.get(detail)) {
      pen.fillStyle = colours.accent;
      pen.fillText(`${coreName(core)} · ${counted(core.blocks.length, "block")} · ends at ${microseconds(core.end_us)}`, 0, top - 10);
      if (lanes.length > 0) labelStartUp(pen, workStart(core), lanes[0].top + lanes[0].height / 2);
      for (const lane of lanes) {
        const y = lane.top + lane.height / 2, share = percent(core.busy_us[lane.pipe] / profile.task_us);
        pen.fillStyle = colours.text;
        pen.fillText(PIPES[lane.pipe], 0, y);
        pen.fillStyle = colours.muted;
        pen.fillText(share, GUTTER - 8 - pen.measureText(share).width, y);
      }
    }
  }

  function draw() {
    if (!chosen) return;
    plotWidth = Math.max(1, overview.clientWidth - GUTTER);
    const style = getComputedStyle(document.documentElement);
    const names = [...PIPES, "text", "muted", "rule", "track", "accent"];
    colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    drawOverview();
    drawDetail();
  }

  function setView(start, span) {
    span = clamp(span, Math.min(SHORTEST_VIEW_US, length), length);
    from = clamp(start, 0, length - span);
    to = from + span;
    draw();
  }

  function zoom(factor, around = (from + to) / 2) {
    const span = clamp((to - from) * factor, SHORTEST_VIEW_US, length);
    setView(around - ((around - from) * span) / (to - from), span);
  }

  function choose(core) {
    chosen = core;
    layOutDetail();
    draw();
  }

  function pick(event) {
    const holds = ({ top, height }) => event.offsetY >= top && event.offsetY < top + height;
    const row = rows.get(event.target).find(holds), lane = row?.lanes.find(holds);
    if (!lane || event.offsetX < GUTTER) return { core: row?.core };
    const spans = spansOf(row.core, lane.pipe), span = spans[firstEndingAfter(spans, timeAt(event.offsetX - 1))];
    return { core: row.core, pipe: lane.pipe, span: span && span[0] <= timeAt(event.offsetX + 1) ? span : undefined };
  }

  function describe({ core, pipe, span }) {
    if (!core) return "";
    if (!span) return `${coreName(core)}: ${microseconds(core.start_us)} to ${microseconds(core.end_us)}`;
    const [start, end, busy, index, instructions] = span, line = profile.lines[index];
    const text = line && sources.get(line.file)?.[line.line - 1];
    return [
      `${line ? `${line.api} at ${placeOf(line)}` : "work"} · ${PIPES[pipe]} of ${coreName(core)}`,
      `${microseconds(end - start)}, from ${microseconds(start)}`,
      instructions > 1 && `${counted(instructions, "instruction")} merged, busy for ${microseconds(busy)}`,
      text?.trim().slice(0, 200),
    ].filter(Boolean).join("\n");
  }

  function onWheel(event) {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!sideways && event.deltaY > 0 && to - from >= length) return; // The page scrolls.
    event.preventDefault();
    if (sideways) setView(from + (event.deltaX / plotWidth) * (to - from), to - from);
    else zoom(Math.exp(clamp(event.deltaY * (event.deltaMode ? 30 : 1), -150, 150) / 300), clamp(timeAt(event.offsetX), from, to));
  }

  function onMove(event) {
    if (drag && event.buttons && (drag.moved ||= Math.abs(event.clientX - drag.x) > 3)) {
      event.target.setPointerCapture(event.pointerId);
      setView(drag.from + ((drag.x - event.clientX) / plotWidth) * (to - from), to - from);
    }
    tooltip(event, event.buttons ? "" : describe(pick(event)));
  }

  function onClick(event) {
    if (drag?.moved) return;
    const { core, span } = pick(event), line = span && profile.lines[span[3]];
    if (event.target === overview && core) choose(core);
    else if (line) sourceView.reveal(line);
  }

  const KEYS = {
    w: () => zoom(0.5),
    s: () => zoom(2),
    a: () => setView(from - (to - from) / 4, to - from),
    d: () => setView(from + (to - from) / 4, to - from),
  };
  const fit = () => setView(0, length);
  for (const canvas of rows.keys()) {
    canvas.addEventListener("wheel", onWheel, { passive: false });
    const pointerdown = (event) => (drag = { x: event.clientX, from, moved: false });
    filled(canvas, { pointerdown, pointermove: onMove, pointerleave: () => tooltip(), click: onClick, dblclick: fit }, []);
  }
  byId("timeline").addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || KEYS[event.key]?.());
  byId("zoom-in").addEventListener("click", KEYS.w);
  byId("zoom-out").addEventListener("click", KEYS.s);
  byId("zoom-fit").addEventListener("click", fit);
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

  return {
    choose,
    view: () => [from, to],
    // The axis is `lengthUs` long, so that compared launches share a scale.
    show(shown, lengthUs) {
      profile = shown;
      length = Math.max(lengthUs, SHORTEST_VIEW_US);
      [from, to] = [0, length];
      show("legend", usedPipes(profile.cores).map((pipe) => [html("i", { style: `background:${pipeColour(pipe)}` }), PIPES[pipe]]));
      layOutOverview();
      if (profile.cores.length > 0) choose(greatest(profile.cores, (core) => core.end_us));
    },
  };
})();
