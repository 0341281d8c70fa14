export * from './baseline.ts';
export { EFFECT_STEPS, PAIRINGS, type PairedEffect } from './effect.ts';
export * from './effects.ts';
export * from './pairs.ts';
export * from './words.ts';
