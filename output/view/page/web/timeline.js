// Waiting over time as stacked steps, with the stalls in a lane below.
const SERIES_COLOURS = ["#3b78c9", "#e8923a", "#3ba58b", "#a06cc4", "#d2b43c", "#d9738f"];
const OTHER_COLOUR = "#9aa4b2";
const PLOT = {left: 52, right: 24, top: 10, bottom: 140, stallTop: 166, stallHeight: 7, stallLanes: 4};
const LISTED_STALLS = 3;

let splitBy = "waiter";

// For each step of the period, a Map from series name to nanoseconds.
function stepsOf(rows, names) {
  const first = Math.floor(report.from / report.step);
  const steps = new Map();
  for (const row of rows) {
    const name = names.includes(row[splitBy]) ? row[splitBy] : OTHERS;
    for (const [number, ns] of row.steps) {
      if (!steps.has(number)) steps.set(number, new Map());
      steps.get(number).set(name, (steps.get(number).get(name) ?? 0) + ns);
    }
  }
  return d3.map(steps, ([number, waits]) => ({
    from: Math.max(number * report.step, report.from),
    to: Math.min((number + 1) * report.step, Math.max(report.to, (first + 1) * report.step)),
    waits,
  }));
}

const rateOf = (step, name) => (step.waits.get(name) ?? 0) / 1e6 / Math.max(step.to - step.from, 1);

function describeStep(step) {
  const lines = d3.sort(step.waits, ([, ns]) => -ns).map(([name, ns]) => `${name}: ${formatDuration(ns)}`);
  return [`${formatClock(step.from)} UTC`, ...lines].join("\n");
}

function drawSteps(svg, x, steps, colour) {
  const layers = d3.stack().keys(colour.domain()).value(rateOf)(steps);
  const y = d3.scaleLinear([0, d3.max(layers.flat(), (part) => part[1]) || 1], [PLOT.bottom, PLOT.top]).nice(4);
  svg.append("g").attr("transform", `translate(${PLOT.left},0)`)
      .call(d3.axisLeft(y).ticks(4).tickSize(PLOT.left - x.range()[1])).select(".domain").remove();
  svg.append("g").attr("shape-rendering", "crispEdges").selectAll("g").data(layers).join("g")
      .attr("fill", (layer) => colour(layer.key))
      .selectAll("rect").data((layer) => layer.filter(([low, high]) => high > low)).join("rect")
      .classed("step", true)
      .attr("x", ({data}) => x(data.from)).attr("width", ({data}) => Math.max(x(data.to) - x(data.from), 1))
      .attr("y", ([, high]) => y(high)).attr("height", ([low, high]) => y(low) - y(high));
  svg.append("g").selectAll("rect").data(steps).join("rect").classed("hover", true)
      .attr("x", (step) => x(step.from)).attr("width", (step) => Math.max(x(step.to) - x(step.from), 1))
      .attr("y", PLOT.top).attr("height", PLOT.bottom - PLOT.top).append("title").text(describeStep);
}

const startOf = (stall) => stall.end - stall.duration / 1e6;

// Returns how many lanes it took to keep overlapping stalls apart.
function drawStalls(svg, x, stalls) {
  const laneEnds = [];
  for (const stall of d3.sort(stalls, startOf)) {
    const left = x(Math.max(startOf(stall), report.from));
    const width = Math.max(x(stall.end) - left, 3);
    const free = laneEnds.findIndex((end) => end < left);
    const lane = free >= 0 ? free : Math.min(laneEnds.length, PLOT.stallLanes - 1);
    laneEnds[lane] = Math.max(laneEnds[lane] ?? 0, left + width);
    svg.append("rect").classed("stall", true).attr("x", left).attr("width", width).attr("rx", 2)
        .attr("y", PLOT.stallTop + lane * (PLOT.stallHeight + 2)).attr("height", PLOT.stallHeight)
        .append("title").text(stall.text);
  }
  if (stalls.length) {
    svg.append("text").classed("lane", true).attr("x", 12).attr("y", PLOT.stallTop + 7).text("stalls");
  }
  return laneEnds.length;
}

function drawLegend(colour) {
  for (const entry of emptied("#legend").selectAll("span").data(colour.domain()).join("span")) {
    const name = d3.select(entry).datum();
    d3.select(entry).append("i").style("background", colour(name));
    appendName(d3.select(entry), name, splitBy !== "lock");
  }
  d3.select("#split").selectAll("button").data(["waiter", "holder", "lock"]).join("button").text(String)
      .attr("aria-pressed", (field) => field === splitBy)
      .on("click", (_, field) => { splitBy = field; draw(); });
}

function listStalls(stalls) {
  const items = emptied("#stalls").selectAll("li").data(stalls.slice(0, LISTED_STALLS)).join("li");
  items.append("time").text((stall) => formatClock(startOf(stall)));
  items.append("span").text((stall) => stall.text);
}

function drawTimeline(rows, stalls) {
  const all = ranked(rows, splitBy);
  const names = all.slice(0, SERIES_COLOURS.length);
  const colour = d3.scaleOrdinal(all.length > names.length ? [...names, OTHERS] : names,
                                 [...SERIES_COLOURS, OTHER_COLOUR]);
  const svg = emptied("#timeline");
  const width = svg.node().clientWidth;
  const x = d3.scaleUtc([report.from, report.to], [PLOT.left, width - PLOT.right]);
  drawSteps(svg, x, stepsOf(rows, names), colour);
  const ticks = x.ticks(width / 140).filter((time) => time % 1000 === 0);
  svg.append("g").attr("transform", `translate(0,${PLOT.bottom})`)
      .call(d3.axisBottom(x).tickValues(ticks).tickFormat(formatClock).tickSizeOuter(0));
  svg.attr("height", PLOT.stallTop + drawStalls(svg, x, stalls) * (PLOT.stallHeight + 2));
  drawLegend(colour);
  listStalls(stalls);
}
