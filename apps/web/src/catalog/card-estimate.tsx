import { describeAssumed, type Estimate, type SetupChoice } from '@tare/analysis';
import { GATHERED_CAUTION, wordGathered } from '@tare/answers';
import type { GatheredFigure } from '@tare/catalog';
import type { Api } from '@tare/schema';
import { Panel, Table, type View } from '../frame/mod.ts';
import { SetupFields } from './setup-fields.tsx';

/** What an estimate assumes, a form to change that, and its reasoning. */
export function EstimateDetails({ estimate, query }: { estimate: Estimate; query: SetupChoice & { api?: Api } }): View {
  const { assumes, reasons } = estimate;
  return (
    <div class="stack">
      <p>
        It assumes <b>{describeAssumed(assumes)}</b>.
      </p>
      {assumes.os !== 'macos' && (
        <form method="get" class="actions bottom no-print">
          {query.api && <input type="hidden" name="api" value={query.api} />}
          <SetupFields chosen={query} />
          <button type="submit">Estimate again</button>
        </form>
      )}
      <ol class="reasons">
        {reasons.map((reason) => (
          <li>{reason}</li>
        ))}
      </ol>
    </div>
  );
}

export function GatheredFigures({ figures }: { figures: GatheredFigure[] }): View {
  return (
    <Panel title="What others have seen" hint={GATHERED_CAUTION}>
      <Table
        caption="Gathered figures"
        rows={figures.map((figure) => ({ ...figure, ...wordGathered(figure) }))}
        columns={[
          {
            head: 'Figure',
            cell: ({ label, text }) => (
              <>
                {text}
                <small>{label}</small>
              </>
            ),
          },
          {
            head: 'Program, setup and source',
            cell: ({ setup, note, source }) => (
              <>
                {setup}
                <small>
                  {note} <a href={source.url ?? undefined}>{source.title}</a>
                </small>
              </>
            ),
          },
        ]}
      />
    </Panel>
  );
}
