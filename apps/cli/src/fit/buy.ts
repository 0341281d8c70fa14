import { answerPurchase, type Purchase, parseQuery, purchaseCsv, purchaseQuerySchema } from '@tare/answers';
import { OperationError } from '@tare/schema';
import type { GlobalOptions } from '../options.ts';
import { printData, printJson } from '../output.ts';
import { askServer, type ServerRequest } from '../server.ts';
import { withStore } from '../with-store.ts';
import { printPurchase } from './print-purchase.ts';

/** All but the first two are the query's own. */
type BuyFlags = { format?: 'csv'; server?: string } & ServerRequest['query'];

function refuseWithoutDemand({ usage, workloads, recommendation }: Purchase): void {
  if (usage?.judged.jobs === 0)
    throw new OperationError([recommendation.headline, ...recommendation.reasons].join('\n'));
  if (!usage && workloads.length === 0) {
    throw new OperationError(
      "no workload is saved: add one with `tare workloads save JOB`, as in\n  tare workloads save 'Llama 3.3 70B' --task serve --name served\nOr take the lab's past jobs, with --from-usage",
    );
  }
}

export async function runBuy(
  workload: string[],
  { server, format, ...flags }: BuyFlags,
  { dataDir, json }: GlobalOptions,
): Promise<void> {
  const query = { workload, ...flags };
  const purchase = server
    ? await askServer<Purchase>(server, '/api/v1/purchase', { query })
    : withStore(dataDir, (store) => answerPurchase(store, parseQuery(purchaseQuerySchema, query)));
  refuseWithoutDemand(purchase);
  if (json) printJson(purchase);
  else if (format === 'csv') printData(purchaseCsv(purchase));
  else printPurchase(purchase, flags.all === true);
}
