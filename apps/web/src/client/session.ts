const DRAFT_KEY = 'draft';
const SIGNED_OUT_KEY = 'signed-out-at-ms';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

interface Draft {
  /** The page that the sign-in leads back to. */
  page: string | null;
  values: Record<string, string | boolean>;
}

function isCheckbox(control: Control): control is HTMLInputElement & { type: 'checkbox' } {
  return control.type === 'checkbox';
}

/** The page's controls, by keys that stay the same when signing in adds forms to it. */
function controlsByKey(): [key: string, control: Control][] {
  const controls = document.querySelectorAll<Control>(
    'main :is(input:not([type=hidden], [type=password]), select, textarea)',
  );
  return [...controls].map((control) => {
    const choice = isCheckbox(control) ? control.value : '';
    return [`${control.form?.getAttribute('action')} ${control.name} ${choice}`, control];
  });
}

/** Keeps, in this tab, what was typed on a page that is left by a link to the sign-in page. */
function keepDraftForSignIn(): void {
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[href^="/login"]')) {
    link.addEventListener('click', () => {
      const draft: Draft = { page: new URL(link.href).searchParams.get('next'), values: {} };
      for (const [key, control] of controlsByKey()) {
        draft.values[key] = isCheckbox(control) ? control.checked : control.value;
      }
      sessionStorage.setItem(DRAFT_KEY, JSON.stringify(draft));
    });
  }
}

function restoreDraft(): void {
  const draft: Draft | null = JSON.parse(sessionStorage.getItem(DRAFT_KEY) ?? 'null');
  sessionStorage.removeItem(DRAFT_KEY);
  if (draft?.page !== location.pathname + location.search) return;
  for (const [key, control] of controlsByKey()) {
    const value = draft.values[key];
    if (value === undefined) continue;
    if (isCheckbox(control)) control.checked = value === true;
    else control.value = String(value);
  }
}

/** A browser may keep a page in memory for Back, whatever its Cache-Control says. */
function forgetPageOnSignOut(signOut: Element): void {
  signOut.addEventListener('submit', () => localStorage.setItem(SIGNED_OUT_KEY, String(Date.now())));
  const loadedAtMs = Date.now();
  addEventListener('pageshow', ({ persisted }) => {
    if (!persisted || Number(localStorage.getItem(SIGNED_OUT_KEY)) < loadedAtMs) return;
    document.body.replaceChildren();
    location.reload();
  });
}

export function followSession(): void {
  const signOut = document.querySelector('form[action="/logout"]');
  if (signOut) {
    restoreDraft();
    forgetPageOnSignOut(signOut);
  } else {
    keepDraftForSignIn();
  }
}
