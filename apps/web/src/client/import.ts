import { isTooLarge } from './forms.ts';

function problem(text: string): Node[] {
  return [Object.assign(document.createElement('div'), { className: 'notice bad', role: 'alert', textContent: text })];
}

async function previewOf(form: HTMLFormElement, input: HTMLInputElement): Promise<Node[]> {
  const body = new FormData(form);
  if (isTooLarge(input)) return problem(input.dataset.tooLarge ?? '');
  try {
    const response = await fetch(form.action, { method: 'POST', body });
    if (response.status === 401)
      return problem('Your session has ended. Import asks you to sign in, and keeps your text.');
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    const isRefused = page.querySelector('.import-form textarea[aria-invalid]') !== null;
    form.querySelector('textarea')?.setAttribute('aria-invalid', String(isRefused));
    return [...page.querySelectorAll(response.ok ? '#import-results > *' : 'main .notice')];
  } catch {
    return problem('The files could not be sent. Is one of them a folder, or is the site down?');
  }
}

/** Previews the pasted text and the chosen files in place, so that the files are still chosen when Import is pressed. */
export function previewImports(): void {
  const form = document.querySelector<HTMLFormElement>('.import-form');
  const input = form?.querySelector<HTMLInputElement>('[type=file]');
  const results = document.querySelector('#import-results');
  if (!form || !input || !results) return;
  let latest = 0;
  const preview = async (): Promise<void> => {
    const asked = ++latest;
    const nodes = await previewOf(form, input);
    if (asked === latest) results.replaceChildren(...nodes);
  };
  // After a paste or a choice, but not after each typed letter.
  form.addEventListener('input', (event) => {
    const isTyping =
      event.target instanceof HTMLTextAreaElement && !/^insertFrom/.test((event as InputEvent).inputType);
    if (!isTyping) preview();
  });
  form.addEventListener('submit', (event) => {
    if (event.submitter?.hasAttribute('name')) return;
    event.preventDefault();
    preview();
  });
  // Anywhere on the page: a near miss would otherwise leave the site for the file.
  document.addEventListener('dragover', (event) => event.preventDefault());
  document.addEventListener('drop', (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event('input', { bubbles: true }));
  });
}
