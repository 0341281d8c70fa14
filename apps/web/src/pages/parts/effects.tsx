import {
  countOf,
  describeAmount,
  describeCohort,
  describeDifferences,
  describePair,
  describePairing,
  describeRange,
  describeShares,
  describeSteps,
  type EffectVerdict,
  type Factor,
  hasMoved,
  METRICS,
} from '@tare/analysis';
import { type Comparison, describeUnpaired, type EffectLine, type EffectRow, effectLines } from '@tare/answers';
import { formatBytes, formatNumber } from '@tare/schema';
import { Badge, Notice, Panel, Table, type Tone, type View } from '../../frame/mod.ts';
import { SourceBadge } from './memory.tsx';

const LINES_SHOWN = 60;

export const EFFECT_TONES: Record<EffectVerdict, Tone> = { worse: 'bad', better: 'good', same: 'plain' };

function toneOf({ outcomes: [leading], verdict }: EffectRow): Tone {
  return EFFECT_TONES[leading && leading.verdict !== 'same' ? leading.verdict : verdict];
}

function Usable({ line: { usable, lead } }: { line: EffectLine }): View {
  if (!usable) {
    const cause = lead.display ? 'A display makes it a lower bound' : 'No two exact figures by one method';
    return (
      <span class="wordy muted">
        Usable memory not compared<small>{cause}</small>
      </span>
    );
  }
  const notes = [
    hasMoved(usable) && `${describeShares(usable)} of ${formatBytes(usable.baseline)}`,
    describeRange(usable),
  ];
  return (
    <span class="wordy">
      {hasMoved(usable) ? <strong class={`toned ${toneOf(usable)}`}>{describeAmount(usable)}</strong> : 'No difference'}
      <small>{notes.filter(Boolean).join(' · ')}</small>
    </span>
  );
}

function Pairing({ line: { lead } }: { line: EffectLine }): View {
  return (
    <span class="nowrap">
      {countOf(lead.devices, 'card')}
      <small>
        {lead.pairing === 'same-card' ? (
          `${lead.devices > 1 ? 'each ' : ''}against itself`
        ) : (
          <Badge tone="warn">like cards, not the same</Badge>
        )}
      </small>
    </span>
  );
}

function Cause({ line: { usable, lead } }: { line: EffectLine }): View {
  return (
    <>
      {usable && usable.steps.length > 0 ? describeSteps(usable.steps) : <span class="muted">–</span>}
      {lead.alongside.length > 0 && <small>Also differs: {describeDifferences(lead.alongside)}</small>}
    </>
  );
}

function Others({ line: { others, compared, lead } }: { line: EffectLine }): View {
  if (others.length === 0) return <span class="muted">{compared > 0 ? 'No difference' : 'None compared'}</span>;
  return (
    <>
      {others.map((effect) => (
        <div>
          {METRICS[effect.metric].label} <strong class={`toned ${toneOf(effect)}`}>{describeAmount(effect)}</strong>
          <small>
            {[
              describeRange(effect),
              effect.devices !== lead.devices && countOf(effect.devices, 'card'),
              effect.pairing !== lead.pairing && describePairing(effect),
            ]
              .filter(Boolean)
              .join(' · ')}
          </small>
        </div>
      ))}
    </>
  );
}

interface EffectsProps {
  factor: Factor;
  comparison: Pick<Comparison, 'effects' | 'unpairedModels'>;
}

export function EffectsPanel({ factor, comparison: { effects, unpairedModels } }: EffectsProps): View {
  const lines = effectLines(effects);
  const pairOf = ({ lead }: EffectLine): string =>
    [factor === 'driver' && lead.vendor, describePair(factor, lead)].filter(Boolean).join(' ');
  return (
    <Panel
      title={factor === 'driver' ? 'What each driver costs or wins' : 'What each API costs or wins'}
      hint={`The second less the first, on the same card: the median and range, model by model. Where no card had both, like cards stand in.${factor === 'driver' ? ' Past reports count, also of cards that have left.' : ''}`}
    >
      {lines.length > LINES_SHOWN && (
        <Notice>
          These are {LINES_SHOWN} of {formatNumber(lines.length)} rows. Choose a model or a driver, or export them all.
        </Notice>
      )}
      <Table
        caption="Effects"
        rows={lines.slice(0, LINES_SHOWN)}
        groupOf={pairOf}
        empty={describeUnpaired(factor, unpairedModels, false)}
        columns={[
          {
            head: 'Model',
            cell: ({ lead }) => (
              <span class="wordy">
                <strong>{lead.model}</strong>
                <small>{describeCohort(lead)}</small>
              </span>
            ),
          },
          { head: 'Usable memory, a card', cell: (line) => <Usable line={line} /> },
          { head: 'Compared on', cell: (line) => <Pairing line={line} /> },
          { head: 'The step that moved', cell: (line) => <Cause line={line} /> },
          { head: 'Speed and other figures', cell: (line) => <Others line={line} /> },
          { head: 'Basis', cell: ({ lead }) => <SourceBadge cohort={lead} /> },
        ]}
      />
      {lines.length > 0 && unpairedModels.length > 0 && (
        <p class="muted small">{describeUnpaired(factor, unpairedModels, true)}</p>
      )}
    </Panel>
  );
}
