/** The probe does not apply here, which is no failure. The message says why. */
export class Skip extends Error {}
