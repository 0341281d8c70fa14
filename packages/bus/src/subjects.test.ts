import { expect, test } from 'vitest';
import { AGE_HEADER, heartbeatSubject, KEY_HEADER, noticeSubject, reportSubject, SENT_AT_HEADER } from './subjects.ts';

// Both ends take these from one file, so no other test would notice a change that cuts off the agents already deployed.
test('the names on the wire stay as they were released', () => {
  expect([KEY_HEADER, SENT_AT_HEADER, AGE_HEADER]).toEqual(['Tare-Key', 'Tare-Sent-At', 'Tare-Age-Ms']);
  expect([reportSubject('a'), heartbeatSubject('a'), noticeSubject('a')]).toEqual([
    'tare.report.a',
    'tare.heartbeat.a',
    '_INBOX_a.notice',
  ]);
});
