/** How CUDA and the common frameworks word a refusal of card memory. */
const CARD_REFUSAL =
  /out[ _-]?of[ _-]?(device[ _])?memory|cudaErrorMemoryAllocation|_ALLOC_FAILED|RESOURCE_EXHAUSTED|MEM_OBJECT_ALLOCATION_FAILURE|cudaMalloc\w* failed|\bOOM when allocating|No available memory for the cache|less than desired GPU memory/i;
/** The host's memory, which a trial does not shrink. */
const HOST_REFUSAL =
  /CPUAllocator|heap out of memory|Cannot allocate memory|shared memory|OUT_OF_HOST_MEMORY|oom-kill|java\.lang\./i;
const MAX_LINE_LENGTH = 4096;
const QUOTED_LENGTH = 200;

/** Finds, in a job's output, the last line that says that the card ran out of memory. */
export class RefusalFinder {
  private readonly partLines = new Map<string, string>();
  private found: string | null = null;

  add(stream: string, text: string): void {
    const lines = `${this.partLines.get(stream) ?? ''}${text}`.split(/[\r\n]/);
    this.partLines.set(stream, (lines.at(-1) ?? '').slice(-MAX_LINE_LENGTH));
    const line = lines.findLast((one) => CARD_REFUSAL.test(one) && !HOST_REFUSAL.test(one));
    if (line) this.found = line.trim().slice(0, QUOTED_LENGTH);
  }

  get line(): string | null {
    return this.found;
  }
}
