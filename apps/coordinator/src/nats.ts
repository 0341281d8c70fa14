import { exec } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { type Endpoint, startBroker } from '@tare/bus';
import { decodeText, InputError, type Log, messageOf } from '@tare/schema';
import { usersFile } from './folder.ts';

const RELOAD_TIMEOUT_MS = 60_000;
const LOOPBACK_FOR_WILDCARD: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** A nats-server that the coordinator starts and looks after. */
export interface ManagedNats {
  kind: 'managed';
  executable: string;
  host: string;
  port: number;
  tls?: { certFile: string; keyFile: string };
  caFile?: string;
}

/** A server or cluster that someone else runs, and whose config includes Tare's list of users. */
export interface ExternalNats {
  kind: 'external';
  urls: string[];
  replicas: number;
  caFile?: string;
  /** A shell command of the admin's that makes the servers read that list again. */
  reloadCommand?: string;
}

export interface Nats {
  /** For this process. */
  inside: Endpoint;
  /** For join files. */
  outside: Endpoint;
  replicas: number;
  reload(): void;
  /** Only for a broker of our own. */
  restart?(): void;
  stop(): Promise<void>;
}

/** The certificates of a PEM file and nothing else, since a key beside them must not reach a join file. */
function readCertificates(file: string): string {
  try {
    const text = decodeText(readFileSync(file));
    const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!blocks) throw new Error('it holds no PEM certificate');
    return blocks.map((block) => new X509Certificate(block).toString()).join('');
  } catch (error) {
    throw new InputError(`cannot read the certificate ${file}: ${messageOf(error)}`);
  }
}

function certificateIfSelfSigned(file: string): string | undefined {
  const certificate = new X509Certificate(readCertificates(file));
  return certificate.verify(certificate.publicKey) ? certificate.toString() : undefined;
}

/** The host name outlasts a new DHCP lease. The address is for machines that cannot look that name up. */
function ownNames(): string[] {
  const addresses = Object.values(networkInterfaces()).flat();
  const outward = addresses.find((each) => each?.family === 'IPv4' && !each.internal);
  return outward ? [hostname(), outward.address] : [hostname()];
}

async function openManaged(
  { executable, host, port, tls, caFile }: ManagedNats,
  dataDir: string,
  log: Log,
): Promise<Nats> {
  const ca = caFile ? readCertificates(caFile) : tls && certificateIfSelfSigned(tls.certFile);
  const broker = await startBroker({
    executable,
    host,
    port,
    tls: tls && { certFile: resolve(tls.certFile), keyFile: resolve(tls.keyFile) },
    usersFile: usersFile(dataDir),
    log,
  });
  const urlAt = (name: string): string =>
    `${tls ? 'tls' : 'nats'}://${isIPv6(name) ? `[${name}]` : name}:${broker.port}`;
  const loopback = LOOPBACK_FOR_WILDCARD[host];
  return {
    inside: { urls: [urlAt(loopback ?? host)], ownChild: true },
    outside: { urls: (loopback ? ownNames() : [host]).map(urlAt), ca },
    replicas: 1,
    reload: broker.reload,
    restart: broker.restart,
    stop: broker.stop,
  };
}

function openExternal({ urls, replicas, caFile, reloadCommand }: ExternalNats, dataDir: string, log: Log): Nats {
  const endpoint = { urls, ca: caFile && readCertificates(caFile) };
  // One at a time, so that an older list never lands on top of a newer one.
  let reloading = Promise.resolve();
  const runCommand = (command: string): Promise<void> =>
    new Promise((done) => {
      exec(command, { timeout: RELOAD_TIMEOUT_MS }, (error, _output, stderr) => {
        if (error) log.error({ status: error.code, stderr }, 'the --nats-reload command failed');
        else log.info({}, 'passed the list of users on to the NATS servers');
        done();
      });
    });
  const reload = (): void => {
    if (reloadCommand) reloading = reloading.then(() => runCommand(reloadCommand));
    else log.info({}, `the NATS servers must include ${usersFile(dataDir)}, and reload whenever it changes`);
  };
  reload();
  return { inside: endpoint, outside: endpoint, replicas, reload, stop: () => reloading };
}

export async function openNats(nats: ManagedNats | ExternalNats, dataDir: string, log: Log): Promise<Nats> {
  return nats.kind === 'managed' ? openManaged(nats, dataDir, log) : openExternal(nats, dataDir, log);
}
