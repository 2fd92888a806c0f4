// Turns a time or a rate into a pixel position in a chart, and back.
export interface Scale {
  (value: number): number;
  invert(pixel: number): number;
}

export function scaleOf([low, high]: number[], [first, last]: number[]): Scale {
  const perUnit = (last - first) / (high - low || 1);
  const invert = (pixel: number) => low + (pixel - first) / perUnit;
  return Object.assign((value: number) => first + (value - low) * perUnit, {invert});
}
