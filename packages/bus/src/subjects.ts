export const KEY_HEADER = 'Tare-Key';
export const SENT_AT_HEADER = 'Tare-Sent-At';
export const AGE_HEADER = 'Tare-Age-Ms';

export const reportSubject = (agent: string): string => `tare.report.${agent}`;
export const heartbeatSubject = (agent: string): string => `tare.heartbeat.${agent}`;
export const inboxPrefix = (agent: string): string => `_INBOX_${agent}`;
export const noticeSubject = (agent: string): string => `${inboxPrefix(agent)}.notice`;
/** In the report stream, under a name that no agent can have. */
export const WRITE_CHECK_SUBJECT = reportSubject('_check');

/** The broker lets an agent publish under its own name alone, so the subject says who sent a message. */
export function senderOf(subject: string): string {
  return subject.slice(subject.lastIndexOf('.') + 1);
}
