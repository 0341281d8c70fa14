// The script of the site's worker processes. It is built beside the command, with which it shares its code.
export { answerInWorker as default } from '@tare/web';
