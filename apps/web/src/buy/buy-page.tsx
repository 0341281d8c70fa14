import {
  answerPurchase,
  describeQuestion,
  offersInView,
  type Purchase,
  PurchaseError,
  purchaseQuerySchema,
  setQuote,
  switchParameter,
} from '@tare/answers';
import { listWatchedCards, listWorkloads } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import { QuoteForm } from '../catalog/quote-form.tsx';
import { withDemo } from '../fit/query.ts';
import {
  Command,
  formHandler,
  limitForm,
  type Mistakes,
  Notice,
  newRoutes,
  Panel,
  Prose,
  pathWith,
  queryOf,
  type SiteContext,
  type SiteEnv,
  useUrlWith,
  type View,
} from '../frame/mod.ts';
import { BuyForm, TEXT_FIELDS } from './buy-form.tsx';
import { PurchaseReport, Recommended } from './report.tsx';
import { BUY_PAGE } from './workload-changes.ts';
import { AddJob } from './workloads.tsx';

export const buyPage = newRoutes();

const TITLE = 'Purchase report';
const pageSchema = purchaseQuerySchema.extend({ more: switchParameter('shows every row') });
type PageQuery = ReturnType<typeof queryOf>;

function Quotes({ purchase }: { purchase?: Purchase }): View {
  const cards = purchase && offersInView(purchase).flatMap(({ offers }) => offers);
  return <QuoteForm cards={cards} />;
}

function FirstSteps(): View {
  const hasUsage = listWatchedCards(useRequestContext<SiteEnv>().var.store).length > 0;
  return (
    <>
      <Panel title="No workload is saved yet" hint="Three steps lead to a printed case for a purchase.">
        <ol class="steps">
          <li>
            Add the jobs that the cards must hold, below or with <Command>tare workloads save JOB</Command>.
          </li>
          <li>
            Give your shortlist and budget, and enter your quotes. If they are not in dollars,{' '}
            <a href="/team-cards">set your currency</a> first.
          </li>
          <li>Print the recommendation, with its reasons, its doubts and its sources.</li>
        </ol>
        <p>
          Or <a href={useUrlWith({ fromUsage: true })}>take the lab's past jobs as the demand</a>
          {hasUsage ? '.' : ', once an agent has watched some.'}
        </p>
      </Panel>
      <AddJob title="Add your first job" />
    </>
  );
}

/** The form sends the fields of past jobs even while it hides them. */
function withoutHiddenFields(parameters: PageQuery): PageQuery {
  if (parameters.fromUsage === 'true') return parameters;
  const { since: _since, until: _until, label: _label, host: _host, model: _model, sort, ...shown } = parameters;
  return sort === undefined || sort === 'card-hours' ? shown : { ...shown, sort };
}

function answerOrMistakes(c: SiteContext, parameters: PageQuery): { purchase?: Purchase; mistakes: Mistakes } {
  const { data, error } = pageSchema.safeParse(parameters);
  if (error) {
    const mistakes = error.issues.map((issue) =>
      issue.code === 'unrecognized_keys'
        ? [issue.keys.join(', '), 'there is no such parameter']
        : [issue.path[0], issue.message],
    );
    return { mistakes: Object.fromEntries(mistakes) };
  }
  try {
    return { purchase: answerPurchase(c.var.store, withDemo(c, data)), mistakes: {} };
  } catch (error) {
    if (!(error instanceof PurchaseError)) throw error;
    return { mistakes: { [error.parameter]: error.mistake } };
  }
}

/** The links name the workloads and the period, so that they mean the same later. */
function Actions({ purchase, parameters }: { purchase: Purchase; parameters: PageQuery }): View {
  const { workloads, sort, usage, budget } = purchase;
  const { more, ...asked } = parameters;
  const same = {
    ...asked,
    workload: workloads.map(({ name }) => name),
    sort,
    budget: budget && `${budget.amount} ${budget.currency}`,
    ...(usage && {
      since: asked.since || usage.since.slice(0, 10),
      until: asked.until || purchase.generatedAt.slice(0, 10),
    }),
  };
  return (
    <>
      <a class="button" href={pathWith('/buy', { ...same, more })}>
        Permalink
      </a>
      <a class="button" href={pathWith('/api/v1/purchase', { ...same, format: 'csv' })}>
        CSV
      </a>
      <a class="button" href={pathWith('/api/v1/purchase', same)}>
        JSON
      </a>
      <button type="button" data-print>
        Print
      </button>
    </>
  );
}

function RemovedWorkloads({ names, takesAll }: { names: string[]; takesAll: boolean }): View {
  return (
    <>
      {names.map((name) => (
        <Notice tone="warn">The workload “{name}” is no longer saved, so this report is without it.</Notice>
      ))}
      {names.length > 0 && takesAll && (
        <Notice tone="warn">None of this link's workloads is left, so the report is for all that are saved.</Notice>
      )}
    </>
  );
}

/** Those that have no field to stand under. */
function OtherMistakes({ mistakes }: { mistakes: Mistakes }): View {
  const others = Object.entries(mistakes).filter(([name]) => !TEXT_FIELDS.some((field) => field === name));
  return (
    <>
      {others.map(([name, mistake]) => (
        <Notice tone="bad">
          <Prose text={`${name}: ${mistake}`} />
        </Notice>
      ))}
    </>
  );
}

buyPage.get('/buy', (c) => {
  const saved = listWorkloads(c.var.store).map(({ name }) => name);
  const named = [...new Set(c.req.queries('workload'))].filter(Boolean);
  const workload = named.filter((name) => saved.includes(name));
  const parameters: PageQuery = { ...withoutHiddenFields(queryOf(c)), workload };
  const isFromUsage = parameters.fromUsage === 'true';
  const takesAll = workload.length === 0 && saved.length > 0 && !isFromUsage;
  const removed = <RemovedWorkloads names={named.filter((name) => !saved.includes(name))} takesAll={takesAll} />;
  if (saved.length === 0 && !isFromUsage) {
    return c.render(
      <>
        {removed}
        <FirstSteps />
      </>,
      { title: TITLE, lead: 'Which cards to buy for your jobs, and why.' },
    );
  }
  const { purchase, mistakes } = answerOrMistakes(c, parameters);
  const hasDemand = purchase?.usage?.judged.jobs !== 0;
  if (!purchase) c.status(400);
  return c.render(
    <>
      {removed}
      <BuyForm chosen={takesAll ? saved : workload} mistakes={mistakes} />
      <OtherMistakes mistakes={mistakes} />
      {purchase?.notes.map((note) => (
        <div class="no-print">
          <Notice>{note}</Notice>
        </div>
      ))}
      {purchase &&
        (hasDemand ? (
          <PurchaseReport purchase={purchase} showsAll={Boolean(parameters.more || parameters.all)} />
        ) : (
          <Recommended purchase={purchase} />
        ))}
      <div class="stack no-print">
        <Quotes purchase={purchase} />
        <AddJob title="Add a job" />
      </div>
    </>,
    {
      title: TITLE,
      lead: purchase && describeQuestion(purchase),
      actions: purchase && hasDemand && <Actions purchase={purchase} parameters={parameters} />,
    },
  );
});

// The page's own form posts to /quotes. This is the route that the first release had.
buyPage.post(
  '/buy',
  limitForm,
  formHandler(BUY_PAGE, (c, { fields: { card = '', quote = '' } }) => {
    setQuote(c.var.store, card, quote);
    return { lines: ['Saved the quote.'] };
  }),
);
