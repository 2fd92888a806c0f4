// The parts of the libraries in third_party that the page uses.
interface Scale {
  (value: number): number;
  invert(pixel: number): number|Date;
  nice(count: number): Scale;
  ticks(count: number): Array<number|Date>;
}

interface Brush {
  extent(corners: number[][]): Brush;
  on(type: string,
     listener: (event: {selection: number[]|null, sourceEvent: Event}) => void): Brush;
}

interface Point {
  x: number;
  y: number;
}

declare const d3: {
  scaleLinear(domain: number[], range: number[]): Scale,
  scaleUtc(domain: number[], range: number[]): Scale,
  brushX(): Brush,
  select(element: Element): {call(brush: Brush): void},
  pointer(event: Event, within: Element): number[],
  bisectLeft(sorted: ArrayLike<number>, value: number): number,
  bisectRight(sorted: ArrayLike<number>, value: number): number,
  line(): {curve(shape: unknown): (points: number[][]) => string},
  curveBasis: unknown,
  hcl(hue: number, chroma: number, lightness: number): {formatHex(): string},
};

interface Layout {
  setGraph(options: object): void;
  setNode(name: string, size: object): void;
  setEdge(from: string, to: string, label: object): void;
  graph(): {width: number, height: number};
  node(name: string): Point&{width: number, height: number};
  edge(from: string, to: string): Point&{points: Point[]};
}

declare const dagre: {graphlib: {Graph: new () => Layout}, layout(graph: Layout): void};
