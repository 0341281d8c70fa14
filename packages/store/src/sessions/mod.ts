export { addSession, findSession, removeSession, type StoredSession, writeLastChange } from './sessions.ts';
