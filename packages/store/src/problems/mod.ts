export * from './acknowledgements.ts';
export { type Condition, listConditions } from './conditions.ts';
export { type HeartbeatCard, listHeartbeatCards } from './listed-cards.ts';
