/** What the server tells the browser to draw. Values are in base units: bytes, seconds, ms since 1970. */
export type ChartSpec = BarsSpec | LinesSpec | MarksSpec;

export type Unit = 'bytes' | 'bandwidth' | 'flops' | 'seconds' | 'share' | 'count' | 'date';

/** Each is a variable in styles/theme.css, with a light and a dark value. */
export type Color = 'blue' | 'teal' | 'amber' | 'violet' | 'pink' | 'green' | 'orange' | 'slate' | 'red' | 'grey';

export interface BarSegment {
  name: string;
  from: number;
  to: number;
  color: Color;
  /** Drawn as a dashed outline, so that it cannot pass for a measurement. */
  estimated?: boolean;
  /** Shown on hover in place of the name and size. */
  text?: string;
}

export interface BarRow {
  label: string;
  /** Follows the label, in a lighter colour. */
  detail?: string;
  /** At the right end of the label's line. */
  note?: string;
  href?: string;
  segments: BarSegment[];
  /** A line across the bar, such as a limit. */
  marker?: { name: string; at: number };
}

/** Horizontal bars, each under its label. */
export interface BarsSpec {
  kind: 'bars';
  unit: Unit;
  rows: BarRow[];
  /** Where the axis starts, if not at 0. */
  min?: number;
}

export interface Axis {
  label: string;
  unit: Unit;
  log?: boolean;
  /** Include 0. */
  zero?: boolean;
}

export interface Line {
  name: string;
  color: Color;
  points: [x: number, y: number, low?: number, high?: number][];
  /** `step` holds each value until the next, and `dots` joins nothing. */
  style?: 'step' | 'dots';
}

export interface LinesSpec {
  kind: 'lines';
  x: Axis;
  y: Axis;
  lines: Line[];
  /** Numbered lines across the chart. */
  marks?: { at: number; label: string; text: string }[];
}

/** A `dot` is a measurement, a `ring` what somebody reported, and a `range` an estimate. */
export type MarkShape = 'dot' | 'ring' | 'range';

export interface Mark {
  /** Marks of one band stand side by side, over its name. */
  band: string;
  /** What its colour stands for. */
  name: string;
  color: Color;
  shape: MarkShape;
  low: number;
  high: number;
  at: number | null;
  /** Shown on hover. */
  text: string;
}

/** Shares, each a mark of its own, from left to right. */
export interface MarksSpec {
  kind: 'marks';
  xLabel: string;
  yLabel: string;
  marks: Mark[];
}
