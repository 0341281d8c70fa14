import { describeHolder, PROBLEM_KINDS, problemKindOf, titleOfFinding } from '@tare/analysis';
import { type Api, apiLabel, type Finding, type Holder, type Report } from '@tare/schema';
import { Badge, Prose, type Tone, type View } from '../../frame/mod.ts';
import { SEVERITY_TONES } from './problems.tsx';

export function describeFinding(code: string): { title: string; tone: Tone } {
  const severity = problemKindOf(code)?.severity;
  return { title: titleOfFinding(code), tone: severity ? SEVERITY_TONES[severity] : 'plain' };
}

export function FindingBadges({ codes }: { codes: string[] }): View {
  return (
    <span class="badges">
      {codes.map(describeFinding).map(({ title, tone }) => (
        <Badge tone={tone}>{title}</Badge>
      ))}
    </span>
  );
}

type ShownFinding = Finding & { api: Api | null; since?: string };

export function findingsOfReport({ api, findings, probes }: Report): ShownFinding[] {
  const failures = probes
    .filter(({ status }) => status === 'failed')
    .map(({ name, reason }) => ({
      code: 'probe-failed',
      message: `${name}: ${reason ?? 'no reason was given'}`,
      advice: PROBLEM_KINDS['probe-failed'].advice,
    }));
  return [...findings, ...failures].map((finding) => ({ ...finding, api }));
}

/** Silence must not pass for health. */
export function NoFault({ isTested }: { isTested: boolean }): View {
  return (
    <ul class="items">
      {isTested ? (
        <li class="good">No fault was found.</li>
      ) : (
        <li>Not tested: no probe has written to this memory and read it back.</li>
      )}
    </ul>
  );
}

export function Findings({ findings, host }: { findings: ShownFinding[]; host: string | null }): View {
  return (
    <ul class="items">
      {findings.map(({ code, message, advice, api, since }) => (
        <li class={describeFinding(code).tone}>
          <strong>{describeFinding(code).title}</strong>{' '}
          <span class="muted small">
            {[code, api && apiLabel(api), since && `since ${since.slice(0, 10)}`].filter(Boolean).join(' · ')}
          </span>
          <div>
            <Prose text={message} host={host} />
          </div>
          {advice && (
            <p>
              What to do: <Prose text={advice} host={host} />
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

export function Holders({ holders }: { holders: Holder[] }): View {
  return (
    <>
      {holders.map((holder) => (
        <div class="wordy">{describeHolder(holder)}</div>
      ))}
    </>
  );
}
