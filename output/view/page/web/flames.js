// A flame graph that reads downwards: the workload, the lock, then the stack from its outer end.
function treeOf(stacks, side) {
  const node = (name) => ({name, value: 0, byName: new Map(), children: []});
  const root = node("all");
  for (const stack of stacks) {
    const frames = stack.frames.split(";").filter((frame) => !isPlaceholder(frame));
    let at = root;
    at.value += stack.total;
    for (const name of [stack[side], stack.lock, ...frames]) {
      if (!at.byName.has(name)) at.children.push(at.byName.set(name, node(name)).get(name));
      at = at.byName.get(name);
      at.value += stack.total;
    }
  }
  return root;
}

// A function keeps its shade wherever it appears.
function frameColour(frame, hue) {
  if (frame.depth === 0 || isPlaceholder(frame.data.name)) return "#d5d9e0";
  if (frame.depth === 1) return `hsl(${hue} 75% 68%)`;
  if (frame.depth === 2) return "hsl(45 85% 72%)";
  const hash = d3.sum(frame.data.name, (letter) => letter.codePointAt(0));
  return `hsl(${hue - 6 + hash % 22} 75% ${78 + hash % 9}%)`;
}

function drawFlames(side, stacks, hue) {
  const box = emptied(`#${side}-flames`);
  const tree = treeOf(stacks, side);
  if (tree.value === 0) return;
  const label = ({data}) =>
      `${data.name}: ${formatDuration(data.value)}, ${d3.format(".1%")(data.value / tree.value)}`;
  const chart = flamegraph.default().width(box.node().clientWidth).cellHeight(20).inverted(true)
      .minFrameSize(1).transitionDuration(0).resetHeightOnZoom(true).sort((a, b) => b.data.value - a.data.value)
      .setLabelHandler(label).setColorMapper((frame) => frameColour(frame, hue));
  box.datum(tree).call(chart);
}
