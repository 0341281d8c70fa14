/** It gives its form's limit in `data-max-bytes`, and what to say beyond it in `data-too-large`. */
type LimitedField = HTMLInputElement | HTMLTextAreaElement;

/** An address that is worth sharing holds only the choices that were made. */
function leaveOutEmptyFilters(): void {
  for (const form of document.querySelectorAll<HTMLFormElement>('form[method=get]')) {
    form.addEventListener('formdata', ({ formData }) => {
      const entries = [...formData];
      for (const [name] of entries) formData.delete(name);
      for (const [name, value] of entries) if (value !== '') formData.append(name, value);
    });
  }
}

/** A page that Back brings out of the browser's memory still holds the choices that led away from it. */
function resetFiltersOnBack(): void {
  addEventListener('pageshow', ({ persisted }) => {
    if (!persisted) return;
    for (const form of document.querySelectorAll<HTMLFormElement>('form[method=get][autocomplete=off]')) form.reset();
  });
}

/** The second click may land on the next page, where the button in that place removes another row or undoes the first. */
function ignoreSecondClicks(): void {
  document.addEventListener('click', (event) => {
    const button = (event.target as Element).closest('form[method=post] [type=submit]');
    if (button && event.detail > 1) event.preventDefault();
  });
}

/** The server would refuse such a form unread, and so could not give back what was typed. */
function holdBackLargeForms(): void {
  for (const input of document.querySelectorAll<LimitedField>('[data-max-bytes]')) {
    input.form?.addEventListener('input', () => {
      input.setCustomValidity(isTooLarge(input) ? (input.dataset.tooLarge ?? '') : '');
    });
  }
}

export function isTooLarge({ form, dataset }: LimitedField): boolean {
  const data = new FormData(form ?? undefined);
  const isMultipart = form?.enctype === 'multipart/form-data';
  const parts = isMultipart ? [...data.values()] : [String(new URLSearchParams([...data] as string[][]))];
  return new Blob(parts).size > Number(dataset.maxBytes);
}

/** A refused form is shown at its action's address, which is no page to reload or to pass on. */
function showPageAddress(): void {
  const address = document.querySelector<HTMLElement>('[data-page-address]')?.dataset.pageAddress;
  if (address) history.replaceState(null, '', address);
}

/** A screen reader then reads it, and Undo is one Tab away. */
function focusOutcomeBar(): void {
  const bar = document.querySelector<HTMLElement>('.outcome-bar');
  bar?.querySelector('[data-dismiss]')?.addEventListener('click', () => bar.remove());
  // Going to the address's fragment takes the focus away, and may happen as late as the load.
  addEventListener('load', () => bar?.focus({ preventScroll: true }));
}

export function enhanceForms(): void {
  leaveOutEmptyFilters();
  resetFiltersOnBack();
  ignoreSecondClicks();
  holdBackLargeForms();
  showPageAddress();
  focusOutcomeBar();
}
