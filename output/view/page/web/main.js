// The words, the figures and the choice of a workload.
function figuresOf(rows, stalls) {
  const figure = (title, matches, blame) => ({title, blame, text: formatDuration(totalOf(rows.filter(matches)))});
  const isAll = Object.keys(choice).length === 0;
  const partial = !isAll && report.stalls.length < report.stallCount;
  const stallFigure = {title: "Stalls", text: formatCount(isAll ? report.stallCount : stalls.length) + (partial ? "+" : "")};
  if ("workload" in choice) {
    const waits = (row) => row.waiter === choice.workload;
    return [figure("It waited", waits),
            figure("Of that, held by others", (row) => waits(row) && isBlame(row), true),
            figure("It kept others waiting", (row) => !waits(row), true), stallFigure];
  }
  return [figure("All waiting", () => true), figure("Held by others", isBlame, true),
          figure("Held by itself", (row) => row.relation === "self"),
          figure("Holder unknown", (row) => !isBlame(row) && row.relation !== "self"), stallFigure];
}

function drawFigures(figures) {
  const items = emptied("#figures").selectAll("div").data(figures).join("div")
      .classed("blame", ({blame, text}) => blame && text !== "0");
  items.append("dt").text(({title}) => title);
  items.append("dd").text(({text}) => text);
}

function drawChoice() {
  d3.select("#workload").property("value", choice.workload ?? "");
  d3.select("#clear").property("hidden", Object.keys(choice).length === 0)
      .text("waiter" in choice ? `× ${choice.waiter} waiting for ${choice.holder}` : "× Show all");
}

function draw() {
  const rows = report.rows.filter(isChosen);
  const stalls = report.stalls.filter(isChosen);
  drawChoice();
  drawFigures(figuresOf(rows, stalls));
  drawMatrix();
  drawRows(rows);
  drawTimeline(rows, stalls);
  drawFlames("waiter", report.waiterStacks.filter(isChosen), 208);
  drawFlames("holder", report.holderStacks.filter(isChosen), 12);
}

function choose(next) {
  choice = next;
  draw();
}

function start() {
  const [headline, ...findings] = report.findings;
  document.title = `lockblame: ${headline}`;
  d3.select("#headline").text(headline);
  d3.select("#scope").text(report.scope);
  d3.select("#findings").selectAll("li").data(findings).join("li").text(String);
  d3.select("#caveats").selectAll("p").data(report.caveats).join("p").text(String);
  if (report.rows.length + report.stalls.length === 0) return d3.select("main").remove();
  const names = new Set([...report.rows, ...report.stalls].flatMap((row) => [row.waiter, row.holder]));
  d3.select("#workload").on("change", ({target}) => choose(target.value ? {workload: target.value} : {}))
      .selectAll("option").data(["", ...d3.sort(names)]).join("option")
      .attr("value", String).text((name) => name || "All");
  d3.select("#clear").on("click", () => choose({}));
  addEventListener("resize", draw);
  draw();
}

start();
