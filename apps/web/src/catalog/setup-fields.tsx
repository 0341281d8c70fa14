import type { SetupChoice } from '@tare/analysis';
import { Select, type View } from '../frame/mod.ts';

/** The setup that estimates assume, as three fields of a form. */
export function SetupFields({ chosen: { os, ecc, display } }: { chosen: SetupChoice }): View {
  // The empty choice is the usual setup, which an address may also spell out.
  const system = os === 'windows' ? os : '';
  const hasDisplay = String(display) === 'true' ? 'true' : '';
  return (
    <>
      <Select label="System" name="os" blank="Linux" options={[['windows', 'Windows']]} value={system} />
      <Select label="ECC" name="ecc" blank="as shipped" options={['on', 'off']} value={ecc ?? ''} />
      <Select label="Display" name="display" blank="none" options={[['true', 'drives one']]} value={hasDisplay} />
    </>
  );
}
