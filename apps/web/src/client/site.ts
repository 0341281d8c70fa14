import type { ChartSpec } from '../frame/chart-spec.ts';
import { drawBars } from './bars.ts';
import { enhanceForms } from './forms.ts';
import { previewImports } from './import.ts';
import { drawLines } from './lines.ts';
import { drawMarks } from './marks.ts';
import { followRequest } from './request.ts';
import { followSession } from './session.ts';
import { fitTables } from './tables.ts';

function drawChart(spec: ChartSpec, width: number): Element {
  if (spec.kind === 'marks') return drawMarks(spec, width);
  return spec.kind === 'bars' ? drawBars(spec, width) : drawLines(spec, width);
}

fitTables();

for (const holder of document.querySelectorAll<HTMLElement>('[data-chart]')) {
  const spec: ChartSpec = JSON.parse(holder.dataset.chart ?? '');
  let drawnWidth = 0;
  const draw = (): void => {
    const width = holder.clientWidth;
    if (width === drawnWidth || width === 0) return;
    drawnWidth = width;
    const chart = drawChart(spec, width);
    // Plot names each group of marks, which ARIA does not allow on a group with no role. The figure has the name.
    for (const group of chart.querySelectorAll('g[aria-label]')) group.removeAttribute('aria-label');
    holder.replaceChildren(chart);
  };
  draw();
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(holder);
}

document.querySelector('[data-toggle-theme]')?.addEventListener('click', () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `theme=${dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

for (const button of document.querySelectorAll('[data-print]')) button.addEventListener('click', () => print());

enhanceForms();
followSession();
previewImports();
followRequest();
