// The one way in which a page prints a command. Write it as the docs do, and it comes out right for this install.
import { localAgentName } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import { commandFor, DEFAULT_INSTALLATION, type Installation } from './installation.ts';
import type { View } from './parts.tsx';
import type { SiteEnv } from './routes.ts';

export function useInstallation(): Installation {
  return useRequestContext<SiteEnv>().var.site.installation ?? DEFAULT_INSTALLATION;
}

interface OnHost {
  /** The GPU host that the text is about, if any. */
  host?: string | null;
}

/** A command within a sentence. */
export function Command({ children, host }: OnHost & { children: string }): View {
  const { store } = useRequestContext<SiteEnv>().var;
  const hostIsHub = typeof host === 'string' && host === localAgentName(store);
  return <code>{commandFor(useInstallation(), children, hostIsHub)}</code>;
}

/** Commands to copy. Each has its own box, since on a phone one may take several lines. */
export function Commands({ lines }: { lines: string[] }): View {
  const installation = useInstallation();
  return (
    <>
      {lines.map((line) => (
        <pre>{commandFor(installation, line)}</pre>
      ))}
    </>
  );
}

/** Advice and errors are written for the terminal too, with their commands in backticks. */
export function Prose({ text, host }: OnHost & { text: string }): View {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <Command host={host}>{part}</Command> : part))}</>;
}

/** Prints this install's admin token. */
export function TokenCommand(): View {
  return <code>cat {useInstallation().adminTokenFile}</code>;
}
