import { formatBytes, MiB } from '@tare/schema';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';

/** An upload is held in memory, so larger files go through the command. */
export const MAX_UPLOAD_BYTES = 32 * MiB;

export const limitUpload = bodyLimit({
  maxSize: MAX_UPLOAD_BYTES,
  onError: () => {
    const message = `an upload may have up to ${formatBytes(MAX_UPLOAD_BYTES)}: use \`tare import FILE\` for more`;
    throw new HTTPException(413, { message });
  },
});
