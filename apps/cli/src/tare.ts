#!/usr/bin/env node
import { startChildrenEarly } from '@tare/gpu/early-children';

// The rest takes a fifth of a short probe's time to load, in which the probe's children can boot.
const [command, ...flags] = process.argv.slice(2);
const touchesNoCard = flags.some((flag) => /^(--simulate|--help$|-h$)/.test(flag));
if (command === 'probe' && !touchesNoCard) startChildrenEarly();
await import('./program.ts');
