import { hostname, networkInterfaces } from 'node:os';

export function isLoopback(url: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
}

/** Where other machines find a site that listens on `host`, and that this machine finds at `url`. */
export function outsideUrls(host: string, url: string): string[] {
  if (host !== '0.0.0.0' && host !== '::') return isLoopback(url) ? [] : [url];
  const addresses = Object.values(networkInterfaces())
    .flatMap((own) => own ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .map(({ address }) => address);
  return [hostname(), ...addresses].map((name) => `http://${name}:${new URL(url).port || 80}`);
}
