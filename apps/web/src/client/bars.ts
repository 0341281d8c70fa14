import * as Plot from '@observablehq/plot';
import { formatNumber } from '@tare/schema';
import { ticks as tickValues } from 'd3-array';
import type { BarsSpec } from '../frame/chart-spec.ts';
import { axisUnit, CHART_STYLE, FORMATS, TIP_STYLE } from './scales.ts';

/** As in styles/charts.css, which keeps the room free until the chart is drawn. */
const ROW_PX = 44;
const NARROW_CHART_PX = 480;
/** Room for a label of three lines. */
const NARROW_ROW_PX = 66;
const AXIS_PX = 26;
const THINNEST_PX = 2;
/** The width of a character in a tick's label, with some to spare. */
const CHARACTER_PX = 8;

function element(tag: string, className: string, text = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Labels are HTML over the chart, where they can be links and shorten themselves to fit. */
function drawLabels({ rows }: BarsSpec, isNarrow: boolean): HTMLElement {
  const labels = element('div', isNarrow ? 'bar-labels wrapped' : 'bar-labels');
  for (const { label, detail, note, href } of rows) {
    const [line, name] = [element('div', ''), element('span', 'bar-name')];
    const title = element(href ? 'a' : 'span', '', label);
    if (href) title.setAttribute('href', href);
    name.append(title, ' ', element('span', 'muted', detail));
    line.append(name, element('span', 'bar-note', note));
    labels.append(line);
  }
  return labels;
}

/** The ticks whose labels stay clear of each other and of the chart's ends. */
function labelledTicks(
  ticks: number[],
  positionPx: (tick: number) => number,
  labelPx: number,
  width: number,
): number[] {
  const labelled: number[] = [];
  let freeFromPx = 0;
  for (const tick of ticks) {
    const [leftPx, rightPx] = [positionPx(tick) - labelPx / 2, positionPx(tick) + labelPx / 2];
    if (leftPx < freeFromPx || rightPx > width) continue;
    labelled.push(tick);
    freeFromPx = rightPx;
  }
  return labelled;
}

export function drawBars(spec: BarsSpec, width: number): HTMLElement {
  const { unit, rows, min = 0 } = spec;
  const segments = rows.flatMap(({ segments }, row) => segments.map((segment) => ({ ...segment, row })));
  const markers = rows.flatMap(({ marker }, row) => (marker ? [{ ...marker, row }] : []));
  const max = Math.max(min + 1e-9, ...segments.flatMap(({ from, to }) => [from, to]), ...markers.map(({ at }) => at));
  const [size, unitName] = axisUnit(unit, [min, max]);
  const thinnest = ((max - min) / width) * THINNEST_PX;
  const boxes = segments.map((segment) => {
    const right = Math.max(segment.from, segment.to, min);
    const left = Math.max(
      min,
      Math.min(segment.from, segment.to, segment.from === segment.to ? right : right - thinnest),
    );
    const text = segment.text ?? `${segment.name}: ${FORMATS[unit](segment.to - segment.from)}`;
    return { ...segment, x1: left / size, x2: right / size, text, paint: `var(--${segment.color})` };
  });
  const ticks = tickValues(min / size, max / size, Math.max(4, width / 110));
  const tickFormat = (tick: number): string => `${formatNumber(tick, 2)} ${unitName}`.replace(' %', '%');
  const labelPx = CHARACTER_PX * Math.max(...ticks.map((tick) => tickFormat(tick).length));
  const positionPx = (tick: number): number => ((tick * size - min) / (max - min)) * width;
  const isNarrow = width < NARROW_CHART_PX;
  const rowPx = isNarrow ? NARROW_ROW_PX : ROW_PX;
  const barTopPx = rowPx - 21;
  const band = { y: 'row', insetTop: barTopPx, insetBottom: 7 };
  const box = { ...band, x1: 'x1', x2: 'x2', fill: 'paint' };
  const plot = Plot.plot({
    width,
    height: rows.length * rowPx + AXIS_PX,
    margin: 0,
    marginBottom: AXIS_PX,
    style: CHART_STYLE,
    x: { domain: [min / size, max / size], axis: null },
    y: { type: 'band', domain: rows.map((_, row) => row), padding: 0, axis: null },
    color: { type: 'identity' },
    marks: [
      Plot.axisX(labelledTicks(ticks, positionPx, labelPx, width), {
        tickSize: 0,
        color: 'var(--muted)',
        label: null,
        tickFormat,
      }),
      Plot.tickX(
        rows.flatMap((_, row) => ticks.map((x) => ({ row, x }))),
        { y: 'row', x: 'x', insetTop: barTopPx - 2, insetBottom: 3, stroke: 'var(--border)' },
      ),
      Plot.barX(boxes, { ...box, filter: (segment) => !segment.estimated, rx: 2 }),
      Plot.barX(boxes, { ...box, filter: 'estimated', fillOpacity: 0.18, stroke: 'paint', strokeDasharray: '4 3' }),
      Plot.tickX(markers, {
        y: 'row',
        x: ({ at }) => at / size,
        insetTop: barTopPx - 3,
        insetBottom: 4,
        strokeWidth: 2,
      }),
      Plot.tip(
        rows,
        Plot.pointerY({
          ...TIP_STYLE,
          y: (_, row) => row,
          frameAnchor: 'middle',
          maxRadius: rowPx / 2,
          dy: 8,
          title: (_, row) => boxes.flatMap((segment) => (segment.row === row ? [segment.text] : [])).join('\n'),
        }),
      ),
    ],
  });
  const chart = element('div', '');
  chart.append(drawLabels(spec, isNarrow), plot);
  return chart;
}
