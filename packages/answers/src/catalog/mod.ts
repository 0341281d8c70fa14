export {
  CARD_FIELDS,
  type CardField,
  type CardFields,
  FieldError,
  formatCardFields,
  parseCardFields,
} from './card-fields.ts';
export * from './cards-csv.ts';
export * from './entries.ts';
export * from './figures.ts';
export * from './gathered-wording.ts';
export { type MeasuredUsable, type UnmatchedDevice, unmatchedDevices } from './holdings.ts';
export * from './import-files.ts';
export { type FileContent, readImport } from './import-reading.ts';
export * from './import-sources.ts';
export * from './listing.ts';
export * from './quotes.ts';
export * from './setup-choice.ts';
export * from './wording.ts';
