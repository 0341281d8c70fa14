/**
 * Whether a table fits depends on its names as much as on the window, so it is measured. One that is too wide is set
 * closer, and failing that is stacked, a block for each row. A matrix must keep its columns, so it scrolls and says
 * so.
 */
function fitTable(holder: HTMLElement): void {
  const fits = (): boolean => holder.scrollWidth <= holder.clientWidth;
  delete holder.dataset.fit;
  if (fits()) return;
  holder.dataset.fit = 'compact';
  if (fits()) return;
  holder.dataset.fit = holder.querySelector('table.pinned') ? 'scrolled' : 'stacked';
}

export function fitTables(): void {
  for (const holder of document.querySelectorAll<HTMLElement>('.table-scroll')) {
    let fittedWidth = 0;
    const fit = (): void => {
      if (holder.offsetWidth === fittedWidth) return;
      fittedWidth = holder.offsetWidth;
      fitTable(holder);
    };
    fit();
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(holder);
  }
}
