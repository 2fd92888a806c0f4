// The parts of d3-array and d3-time that the page uses.
declare const d3: {
  bisectLeft(sorted: ArrayLike<number>, value: number): number,
  group<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]>,
  nice(start: number, stop: number, count: number): number[],
  range(start: number, stop: number, step: number): number[],
  sum<Item>(items: Iterable<Item>, valueOf: (item: Item) => number): number,
  ticks(start: number, stop: number, count: number): number[],
  utcTicks(start: Date, stop: Date, count: number): Date[],
};
