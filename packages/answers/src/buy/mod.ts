export { PURCHASE_SORTS, type PurchaseSort } from '@tare/analysis';
export { purchaseCsv } from './csv.ts';
export type { JobFit } from './jobs.ts';
export type { Offer } from './offer.ts';
export { answerPurchase, type Purchase } from './purchase.ts';
export {
  HISTORY_FILTER,
  PurchaseError,
  type PurchaseQuery,
  purchaseQuerySchema,
  USUAL_MAX_CARDS,
} from './query.ts';
export * from './shapes.ts';
export { SPEEDS_HINT, type SpeedRow, speedTableOf } from './speeds.ts';
export { type OfferGroup, offersInView } from './view.ts';
export * from './wording.ts';
