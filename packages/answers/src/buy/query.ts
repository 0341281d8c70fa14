import { PURCHASE_SORTS } from '@tare/analysis';
import { SEGMENTS } from '@tare/catalog';
import { InputError } from '@tare/schema';
import * as z from 'zod';
import { SETUP_PARAMETERS } from '../catalog/mod.ts';
import {
  choiceParameter,
  choicesParameter,
  listParameter,
  parameter,
  switchParameter,
  textParameter,
  wholeNumber,
} from '../query/parameters.ts';
import { USAGE_FILTER } from '../usage/mod.ts';

export const MAX_OPTION_CARDS = 1024;
/** As many as one server takes. */
export const USUAL_MAX_CARDS = 8;

const { since, until, label, host, model } = USAGE_FILTER;
export const HISTORY_FILTER = { since, until, label, host, model };

export const purchaseQuerySchema = z.strictObject({
  workload: listParameter("a saved workload's name; repeat it for several (default: all)", (name) => [name]),
  sort: choiceParameter('the order', PURCHASE_SORTS),
  source: choicesParameter('takes in simulated cards, and takes their usage', ['simulated']),
  card: listParameter('an option of the shortlist, as in "2 x H200 NVL"; repeat it for several', (text) => [text]),
  budget: textParameter("the most to spend on cards, as in 60k, in the team's currency"),
  maxCards: parameter('the most cards in an option', (text) => wholeNumber(text.trim(), 1, MAX_OPTION_CARDS)),
  vendor: textParameter("only this vendor's cards, such as nvidia"),
  kind: choicesParameter('only these kinds of card', SEGMENTS),
  search: textParameter('only the cards with this in their name'),
  all: switchParameter('also ranks the cards that do not suit the work'),
  fromUsage: switchParameter("takes the lab's past jobs as the demand"),
  ...HISTORY_FILTER,
  ...SETUP_PARAMETERS,
});
export type PurchaseQuery = z.output<typeof purchaseQuerySchema>;

/** A mistake that only the store can show, with the parameter that has it. */
export class PurchaseError extends InputError {
  readonly parameter: keyof PurchaseQuery;
  readonly mistake: string;

  constructor(parameter: keyof PurchaseQuery, mistake: string) {
    super(`${parameter}: ${mistake}`);
    this.parameter = parameter;
    this.mistake = mistake;
  }
}

export function readingParameter<Value>(parameter: keyof PurchaseQuery, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new PurchaseError(parameter, error.message.replace(`${parameter}: `, ''));
  }
}
