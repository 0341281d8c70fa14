import { useRequestContext } from 'hono/jsx-renderer';

type Value = string | number | boolean | null | undefined;
type Parameters = Record<string, Value | Value[]>;

/** Sets parameters on a path. Null and undefined take one away, and a list repeats it. */
export function pathWith(path: string, parameters: Parameters): string {
  const { pathname, searchParams } = new URL(path, 'http://localhost');
  for (const [name, values] of Object.entries(parameters)) {
    searchParams.delete(name);
    for (const value of [values].flat()) {
      if (value !== null && value !== undefined) searchParams.append(name, `${value}`);
    }
  }
  return searchParams.size > 0 ? `${pathname}?${searchParams}` : pathname;
}

/** Inside a component: this page's address with some parameters changed. */
export function useUrlWith(parameters: Parameters = {}): string {
  const { pathname, search } = new URL(useRequestContext().req.url);
  // A path that starts with two slashes would be read as a host's name.
  return pathWith(localPath(pathname) + search, parameters);
}

/** Inside a component: the sign-in page, which then leads back to this one. */
export function useSignInPath(): string {
  return pathWith('/login', { next: useUrlWith() });
}

/** Only a path on this site. Browsers read a backslash as a slash, and drop tabs and line breaks. */
export function localPath(path: unknown): string {
  return typeof path === 'string' && /^\/(?!\/)[!-[\]-~]*$/.test(path) ? path : '/';
}

export const paths = {
  /** Ids are unique only for one agent. */
  report: (id: string, agent?: string): string => pathWith(`/reports/${encodeURIComponent(id)}`, { agent }),
  device: (deviceKey: string): string => `/devices/${deviceKey}`,
  host: (name: string): string => `/hosts/${encodeURIComponent(name)}`,
};
