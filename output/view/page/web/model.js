// The report's data, and the part of it that the reader chose.
// Names come from workloads: they reach the page only through d3's text() and attr().
const report = JSON.parse(document.getElementById("data").textContent);

// Empty for everything, else {workload} or {waiter, holder}.
let choice = {};

function isChosen({waiter, holder}) {
  if ("workload" in choice) return waiter === choice.workload || holder === choice.workload;
  return !("waiter" in choice) || (waiter === choice.waiter && holder === choice.holder);
}

const totalOf = (rows) => d3.sum(rows, (row) => row.total);
const isBlame = (row) => ["neighbour", "pod", "kernel"].includes(row.relation);
const isPlaceholder = (name) => name.startsWith("(") && name.endsWith(")");

// The values of a field, the heaviest first.
const ranked = (rows, field) => d3.groupSort(rows, (group) => -totalOf(group), (row) => row[field]);

const formatCount = d3.format(",");
const formatClock = d3.utcFormat(report.to - report.from > 86400e3 ? "%b %d %H:%M:%S" : "%H:%M:%S");

function formatDuration(ns) {
  if (ns < 1000) return ns ? `${Math.round(ns)} ns` : "0";
  const units = [["us", 1e3], ["ms", 1e6], ["s", 1e9], ["min", 60e9], ["h", 3600e9]];
  const [name, size] = units.find(([, each]) => ns / each < 999.5) ?? units.at(-1);
  const value = ns / size;
  return `${value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${name}`;
}

function emptied(selector) {
  const parent = d3.select(selector);
  parent.selectChildren().remove();
  return parent;
}
