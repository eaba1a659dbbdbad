// The small charts: pipes, load by core, the roofline, and the map of the Unified Buffer.
const CHART_WIDTH = 380;

const meter = (name, us, whole, colour) =>
  html("div", { class: "meter" }, html("span", {}, name), bar([[us / whole, colour]]),
    html("span", {}, microseconds(us)), html("span", { class: "muted" }, percent(us / whole)));

function showPipes(profile) {
  const { read_bytes: read, written_bytes: written, l2_read_hit_bytes: hit } = profile.traffic;
  const size = (bytes) => (bytes < 1 << 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`);
  show("pipes",
    sidesOf(profile).map(([unit, cores]) => [
      html("h3", {}, counted(cores.length, `${unitName(unit)} core`)),
      PIPE_ORDER.map((pipe) => {
        const us = sum(cores.map((core) => core.busy_us[pipe])) / cores.length;
        return us > 0 ? meter(PIPES[pipe], us, profile.task_us, pipeColour(pipe)) : [];
      }),
    ]),
    html("h3", {}, "Global memory"),
    `${size(read)} read${read > 0 ? ` (${percent(hit / read)} from L2)` : ""} and ${size(written)} written, ` +
      `at ${((read + written) / profile.task_us / 1e3).toFixed(0)} GB/s`);
}

function showLoad(profile) {
  const sides = sidesOf(profile), height = sides.length > 1 ? 64 : 150;
  const longest = Math.max(...profile.cores.map((core) => core.end_us - core.start_us), 1e-9);
  show("load", sides.map(([unit, cores]) => {
    const slots = Math.max(cores.length, unit === "vector" ? profile.chip_vector_cores : profile.chip_cube_cores);
    const step = CHART_WIDTH / slots;
    const column = (slot, us, style) => {
      const tall = (height * us) / longest;
      return svg("rect", { x: slot * step, width: step * 0.8, y: height - tall, height: tall, style });
    };
    const columns = Array.from({ length: slots }, (_, slot) => {
      const core = cores[slot];
      if (!core) return column(slot, longest, "fill:none;stroke:var(--rule);stroke-dasharray:2");
      const pipe = busiestPipe(core.busy_us), us = core.end_us - core.start_us;
      const text = `${coreName(core)}: ${counted(core.blocks.length, "block")} in ${microseconds(us)}\n` +
        `${PIPES[pipe]} is busy for ${microseconds(core.busy_us[pipe])}`;
      return svg("g", { pointermove: (event) => tooltip(event, text), pointerleave: () => tooltip(), click: () => timeline.choose(core) },
        column(slot, us, "fill:var(--rule)"), column(slot, core.busy_us[pipe], `fill:${pipeColour(pipe)}`));
    });
    return [html("h3", {}, `${cores.length} of ${slots} ${unitName(unit)} cores`), svg("svg", { viewBox: `0 0 ${CHART_WIDTH} ${height}` }, columns)];
  }));
}

// Both axes are logarithmic: operations a byte, and billions of operations a second.
function rooflineChart(profile, operations, peak, pipe) {
  const { memory_gb_s: memory, l2_gb_s: l2 } = profile.roofline;
  const intensity = operations / (profile.traffic.read_bytes + profile.traffic.written_bytes);
  const reached = operations / profile.task_us / 1e3, log = Math.log10;
  const left = 40, right = CHART_WIDTH - 12, top = 4, bottom = 118;
  const x0 = Math.floor(log(Math.min(intensity, peak / Math.max(memory, l2)) / 3));
  const x1 = Math.ceil(log(Math.max(intensity, peak / memory) * 3));
  const y0 = Math.floor(log(Math.min(reached / 4, memory * 10 ** x0))), y1 = log(Math.max(peak, reached) * 4);
  const x = (value) => left + ((log(value) - x0) / (x1 - x0)) * (right - left);
  const y = (value) => bottom - ((log(value) - y0) / (y1 - y0)) * (bottom - top);
  const decades = (low, high) => Array.from({ length: Math.floor(high) - low + 1 }, (_, i) => Number(`1e${low + i}`));
  const rate = (gops) => (gops >= 1e3 ? `${+(gops / 1e3).toPrecision(3)} T` : `${+gops.toPrecision(3)} G`);
  const line = (points, style) => svg("polyline", { points: points.join(" "), style: `fill:none;${style}` });
  const label = (atX, atY, anchor, text) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, text);
  const slope = (gbs, style) => line([[left, y(gbs * 10 ** x0)], [x(peak / gbs), y(peak)], [right, y(peak)]], style);
  return svg("svg", { viewBox: `0 0 ${CHART_WIDTH} 146`, role: "img", "aria-label": "Roofline" },
    decades(x0, x1).map((v) => [line([[x(v), top], [x(v), bottom]], "stroke:var(--track)"), label(x(v), bottom + 13, "middle", `${v}`)]),
    decades(y0, y1).map((v) => [line([[left, y(v)], [right, y(v)]], "stroke:var(--track)"), label(left - 4, y(v) + 3, "end", rate(v))]),
    l2 > memory ? slope(l2, "stroke:var(--muted);stroke-dasharray:3") : [],
    slope(memory, "stroke:var(--text);stroke-width:1.5"),
    label(right, y(peak) - 5, "end", `${PIPES[pipe]} peak ${rate(peak)}OPS`),
    svg("circle", { cx: x(intensity), cy: y(reached), r: 4.5, style: `fill:${pipeColour(pipe)}` }),
    // No line runs below and to the right of a point that is under the roof.
    label(Math.min(x(intensity) + 6, right - 56), y(Math.min(reached, memory * intensity)) + 15, "start", `${rate(reached)}OPS`),
    label(right, 143, "end", `operations a byte · memory ${memory.toFixed(0)} GB/s${l2 > memory ? `, L2 (dashed) ${l2.toFixed(0)}` : ""}`));
}

function showRoofline(profile) {
  const { roofline: roof, traffic } = profile;
  const [operations, peak, pipe] =
    roof.cube_us > roof.vector_us ? [traffic.cube_operations, roof.cube_gops, 2] : [traffic.vector_operations, roof.vector_gops, 1];
  const drawable = operations > 0 && peak > 0 && roof.memory_gb_s > 0 && traffic.read_bytes + traffic.written_bytes > 0;
  const floors = [["memory", roof.memory_us, 4], ["mac", roof.cube_us, 2], ["vector", roof.vector_us, 1]];
  show("roofline", drawable ? rooflineChart(profile, operations, peak, pipe) : [],
    html("h3", {}, "The least time that each allows"),
    floors.filter(([, us]) => us > 0).map(([name, us, colour]) => meter(name, us, profile.task_us, pipeColour(colour))));
}

function showBuffers({ buffers = [], ub_bytes: capacity }) {
  const used = Math.max(0, ...buffers.map(({ offset, bytes }) => offset + bytes));
  const places = [...new Set(buffers.map(placeOf))];
  byId("buffers-panel").hidden = buffers.length === 0;
  show("buffers-used", `${used.toLocaleString("en")} of ${counted(capacity, "byte")}`);
  show("buffers", buffers.map((buffer) => {
    const share = (bytes) => percent(bytes / Math.max(capacity, used), 3), place = placeOf(buffer);
    const style = `left:${share(buffer.offset)};width:${share(buffer.bytes)};` +
      `background:${pipeColour(PIPE_ORDER[places.indexOf(place) % PIPE_ORDER.length])}`;
    const text = `${counted(buffer.bytes, "byte")} at ${buffer.offset.toLocaleString("en")}, made at ${place}`;
    return html("i", { style, pointermove: (event) => tooltip(event, text), pointerleave: () => tooltip(), click: () => sourceView.reveal(buffer) }, place);
  }));
}
