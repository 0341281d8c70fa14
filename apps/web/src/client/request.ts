const ASK_EVERY_MS = 2000;

/** Keeps a waiting probe request's state up to date, until it has ended. */
export async function followRequest(): Promise<void> {
  for (;;) {
    const shown = document.querySelector('#request[data-live]');
    if (!shown) return;
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    if (document.hidden) continue;
    // The next turn tries again where the site is down.
    const html = await fetch(location.href).then(
      (response) => response.text(),
      () => '',
    );
    const fresh = new DOMParser().parseFromString(html, 'text/html').querySelector('#request');
    if (!fresh || fresh.textContent === shown.textContent) continue;
    // The element itself stays, since a screen reader announces changes only inside a live region that it knows.
    shown.replaceChildren(...fresh.childNodes);
    shown.toggleAttribute('data-live', fresh.hasAttribute('data-live'));
  }
}
