export { type Estimator, estimatorOf } from './estimator.ts';
export { whyTotalIsImplausible } from './plausible-total.ts';
