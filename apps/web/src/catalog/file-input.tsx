import { commandFor, Input, useInstallation, type View } from '../frame/mod.ts';
import { MAX_UPLOAD_BYTES } from './uploads.ts';

interface FileInputProps {
  /** What takes a file that is too large for the site. */
  command: string;
  id?: string;
  multiple?: boolean;
  required?: boolean;
}

/** The page's script holds back an upload that the server would refuse. */
export function FileInput({ command, ...attributes }: FileInputProps): View {
  const tooLarge = `That is too much at once: use ${commandFor(useInstallation(), command)}`;
  return <Input type="file" name="file" data-max-bytes={MAX_UPLOAD_BYTES} data-too-large={tooLarge} {...attributes} />;
}
