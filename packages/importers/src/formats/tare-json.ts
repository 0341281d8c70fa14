import { checkStorable, MAX_REPORT_NESTING, parseReport, type Report } from '@tare/schema';
import { within } from '../text.ts';
import { asList, at, isRecord } from '../values.ts';

/** A page of the API holds its reports two levels down. */
export const TARE_FILE_NESTING = MAX_REPORT_NESTING + 2;

function isReport(value: unknown): boolean {
  return isRecord(value) && 'schemaVersion' in value;
}

/** The reports of `tare probe --out`, of an export, or of a page of the API. */
function itemsOf(values: unknown[]): unknown[] {
  return values.flatMap((value) => (isReport(value) ? [value] : asList(at(value, 'items') ?? value)));
}

export function isTareJson(values: unknown[]): boolean {
  return itemsOf(values).some(isReport);
}

export function readTareReport(value: unknown): Report {
  return checkStorable(parseReport(value));
}

export function readTareJson(values: unknown[]): Report[] {
  return itemsOf(values).map((item, index) => within(`report ${index + 1}`, () => readTareReport(item)));
}
