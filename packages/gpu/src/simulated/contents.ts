import { type Pattern, patternWords, type Region, VECTOR_BYTES } from '../kernels.ts';
import { type Extent, overlapBytes } from './memory.ts';

/** A stretch of a buffer that holds a pattern, whose element 0 lies or would lie at `origin`. */
interface Stroke extends Extent {
  origin: number;
  pattern: Pattern | null;
}

const isSame = (a: Pattern | null, b: Pattern | null): boolean =>
  a?.seed === b?.seed && a?.mask === b?.mask && a?.bias === b?.bias;

/** What a buffer holds, kept as the patterns written to it rather than as bytes. Null is any other data. */
export class Contents {
  private strokes: Stroke[] = [];

  constructor(private readonly wrapsAtBytes = Number.POSITIVE_INFINITY) {}

  write(region: Region, pattern: Pattern | null): void {
    for (const piece of this.piecesOf(region)) {
      const strokes: Stroke[] = [];
      for (const stroke of this.strokes) {
        if (stroke.start < piece.start) strokes.push({ ...stroke, end: Math.min(stroke.end, piece.start) });
        if (stroke.end > piece.end) strokes.push({ ...stroke, start: Math.max(stroke.start, piece.end) });
      }
      strokes.push({ start: piece.start, end: piece.end, origin: piece.origin, pattern });
      this.strokes = strokes;
    }
  }

  /** The pattern that the whole region holds, if it holds one. */
  patternOf(region: Region): Pattern | null {
    const pieces = this.piecesOf(region);
    const pattern = this.strokeAt(pieces[0]?.start ?? 0)?.pattern ?? null;
    const isCovered = (piece: Omit<Stroke, 'pattern'>): boolean =>
      this.strokes
        .filter((stroke) => stroke.origin === piece.origin && isSame(stroke.pattern, pattern))
        .reduce((bytes, stroke) => bytes + overlapBytes(stroke, piece), 0) ===
      piece.end - piece.start;
    return pieces.every(isCovered) ? pattern : null;
  }

  holds(region: Region, pattern: Pattern): boolean {
    return isSame(this.patternOf(region), pattern);
  }

  read({ offsetBytes, bytes }: Region): Uint8Array {
    const words = new Uint32Array(bytes / 4);
    for (let at = 0; at < bytes; at += VECTOR_BYTES) {
      const place = (offsetBytes + at) % this.wrapsAtBytes;
      const stroke = this.strokeAt(place);
      if (stroke?.pattern) words.set(patternWords(stroke.pattern, (place - stroke.origin) / VECTOR_BYTES), at / 4);
    }
    return new Uint8Array(words.buffer);
  }

  private strokeAt(place: number): Stroke | undefined {
    return this.strokes.find(({ start, end }) => start <= place && place < end);
  }

  /** Where a region really lies, once its offsets have wrapped. Beyond two turns it only overwrites itself again. */
  private piecesOf({ offsetBytes, bytes }: Region): Omit<Stroke, 'pattern'>[] {
    const pieces = [];
    for (let done = 0; done < bytes && pieces.length < 3; ) {
      const start = (offsetBytes + done) % this.wrapsAtBytes;
      const end = Math.min(this.wrapsAtBytes, start + bytes - done);
      pieces.push({ start, end, origin: start - done });
      done += end - start;
    }
    return pieces;
  }
}
