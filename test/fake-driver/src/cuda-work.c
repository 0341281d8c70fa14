/* libcuda.so.1: memory, kernels and time. No memory stands behind an address: a stretch only remembers the pattern that
 * was written to it, so an 80 GiB card costs nothing. It serves the memory, bandwidth and transfer probes, and refuses the rest. */
#include "cuda.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PAGE_BYTES (2 << 20)
#define VECTOR_BYTES 16
#define MOST_COMPUTED_BYTES (64 << 10)
#define MOST_STRETCHES 4096
/* An address is a buffer's number above these bits, and an offset in them. */
#define OFFSET_BITS 40

/* The parameter block and the pattern of packages/gpu/src/kernels.ts. */
typedef struct { uint32_t seed, mask, bias; } Pattern;
typedef struct {
  uint32_t *flags;
  uint64_t a, b, c;
  uint32_t count;
  Pattern pattern;
  uint32_t steps, slot;
} Parameters;

typedef struct { enum { EMPTY, FILL, VERIFY, COPY, TRIAD, LOCAL } kind; size_t localBytes; } Kernel;
typedef struct { uint64_t address, bytes; Pattern pattern; } Stretch;

static Stretch stretches[MOST_STRETCHES];
static int stretch_count;
static uint64_t *buffer_bytes, buffer_count;
static void *last_pinned;
/* What the host's buffer stands for, since a transfer moves no bytes. */
static Pattern last_taken;
static size_t stack_bytes = 1024;
static double device_seconds, awaited_seconds;

static void forget(uint64_t address, uint64_t bytes) {
  for (int n = stretch_count - 1; n >= 0; n--) {
    bool overlaps = stretches[n].address < address + bytes && address < stretches[n].address + stretches[n].bytes;
    if (overlaps) stretches[n] = stretches[--stretch_count];
  }
}

static void write_pattern(uint64_t address, uint64_t bytes, Pattern pattern) {
  forget(address, bytes);
  if (stretch_count < MOST_STRETCHES) stretches[stretch_count++] = (Stretch){address, bytes, pattern};
}

/* All zeros where nothing was written from this address on. */
static Pattern pattern_at(uint64_t address, uint64_t bytes) {
  for (int n = 0; n < stretch_count; n++) {
    if (stretches[n].address == address && stretches[n].bytes >= bytes) return stretches[n].pattern;
  }
  return (Pattern){0};
}

int cuMemGetInfo_v2(size_t *available, size_t *total) {
  *available = free_bytes(open_unit);
  *total = read_number(open_unit, "totalBytes") - read_number(open_unit, "reservedBytes");
  return context_status();
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  if (context_status()) return context_status();
  bytes += -bytes % PAGE_BYTES;
  if (!hold(open_unit, bytes)) return OUT_OF_MEMORY;
  usleep(read_number(open_unit, "allocationMicrosecondsPerGiB") * bytes >> 30);
  buffer_bytes = realloc(buffer_bytes, (++buffer_count + 1) * sizeof *buffer_bytes);
  buffer_bytes[buffer_count] = bytes;
  *address = buffer_count << OFFSET_BITS;
  return SUCCESS;
}

int cuMemFree_v2(uint64_t address) {
  uint64_t buffer = address >> OFFSET_BITS;
  if (buffer == 0 || buffer > buffer_count || buffer_bytes[buffer] == 0) return INVALID_VALUE;
  forget(address, buffer_bytes[buffer]);
  hold(open_unit, -buffer_bytes[buffer]);
  buffer_bytes[buffer] = 0;
  return context_status();
}

int cuMemHostAlloc(void **host, size_t bytes, unsigned flags) {
  *host = last_pinned = calloc(1, bytes);
  return *host ? SUCCESS : OUT_OF_MEMORY;
}

int cuMemHostGetDevicePointer_v2(void **address, void *host, unsigned flags) {
  *address = host;
  return SUCCESS;
}

static int transfer(const void *host, size_t bytes) {
  int64_t rate = read_number(open_unit, host == last_pinned ? "pinnedBytesPerSecond" : "pageableBytesPerSecond");
  log_event("transfer-began", open_unit, free_bytes(open_unit));
  if (rate) usleep(1e6 * bytes / rate);
  log_event("transfer-ended", open_unit, free_bytes(open_unit));
  return context_status();
}

int cuMemcpyHtoD_v2(uint64_t address, const void *host, size_t bytes) {
  write_pattern(address, bytes, last_taken);
  return transfer(host, bytes);
}

int cuMemcpyDtoH_v2(uint32_t *words, uint64_t address, size_t bytes) {
  static const uint32_t FACTORS[] = {0x2c1b3c6d, 0x297a2d39, 0x85ebca6b, 0xc2b2ae35};
  Pattern pattern = last_taken = pattern_at(address, bytes);
  if (bytes > MOST_COMPUTED_BYTES) return transfer(words, bytes);
  for (uint32_t word = 0; word < bytes / 4; word++) {
    uint32_t hash = (word / 4 ^ pattern.seed * 0x9e3779b9) * 0x7feb352d;
    hash = (hash ^ hash >> 15) * 0x846ca68b;
    words[word] = (((hash ^ hash >> 13) * FACTORS[word % 4] + pattern.seed) & pattern.mask) + pattern.bias;
  }
  return context_status();
}

int cuCtxGetLimit(size_t *bytes, int limit) {
  *bytes = stack_bytes;
  return limit == 0 ? SUCCESS : INVALID_VALUE;
}

int cuCtxSetLimit(int limit, size_t bytes) {
  if (limit != 0) return INVALID_VALUE;
  int64_t moreBytes = (int64_t)(bytes - stack_bytes) * MULTIPROCESSORS * THREADS_PER_MULTIPROCESSOR;
  if (!hold(open_unit, moreBytes)) return OUT_OF_MEMORY;
  stack_bytes = bytes;
  return context_status();
}

/* Each kernel is known by an instruction that those before it lack. */
int cuModuleLoadData(Kernel **module, const char *ptx) {
  if (strstr(ptx, " bra ") || strstr(ptx, "{%t, %t, %t, %t}")) return NOT_SUPPORTED;
  Kernel kernel = {EMPTY, 0};
  const char *frame = strstr(ptx, "frame[");
  if (frame) kernel = (Kernel){LOCAL, atol(frame + strlen("frame["))};
  else if (strstr(ptx, "fma.rn.f32")) kernel.kind = TRIAD;
  else if (strstr(ptx, "st.global.u32")) kernel.kind = VERIFY;
  else if (strstr(ptx, "ld.global")) kernel.kind = COPY;
  else if (strstr(ptx, "st.global")) kernel.kind = FILL;
  *module = memcpy(malloc(sizeof kernel), &kernel, sizeof kernel);
  return context_status();
}

int cuModuleGetFunction(Kernel **function, Kernel *module, const char *name) {
  *function = module;
  return SUCCESS;
}

int cuLaunchKernel(const Kernel *kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                   unsigned blockY, unsigned blockZ, unsigned sharedBytes, void *stream, Parameters **parameters,
                   void *extra) {
  if (context_status()) return context_status();
  if (kernel->kind == EMPTY) return SUCCESS;
  if (kernel->kind == LOCAL) return kernel->localBytes > stack_bytes ? cuCtxSetLimit(0, kernel->localBytes) : SUCCESS;
  const Parameters *given = parameters[0];
  uint64_t bytes = (uint64_t)given->count * VECTOR_BYTES, buffer = given->a >> OFFSET_BITS;
  uint64_t endBytes = given->a - (buffer << OFFSET_BITS) + bytes;
  if (buffer == 0 || buffer > buffer_count || endBytes > buffer_bytes[buffer]) return ILLEGAL_ADDRESS;

  Pattern found = pattern_at(kernel->kind == VERIFY ? given->a : given->b, bytes);
  /* The probe's b is twice its c, so b + 2c is b with one more in its exponent. */
  if (kernel->kind == TRIAD) found.bias += 1 << 23;
  if (kernel->kind != VERIFY) write_pattern(given->a, bytes, kernel->kind == FILL ? given->pattern : found);
  else if (memcmp(&found, &given->pattern, sizeof found) != 0) given->flags[given->slot] = 1;

  int arrays = kernel->kind == TRIAD ? 3 : kernel->kind == COPY ? 2 : 1;
  device_seconds += 2e-6 + (double)arrays * bytes / read_number(open_unit, "bytesPerSecond");
  return SUCCESS;
}

/* The host waits as long as the kernels are said to take, so the two clocks agree. */
int cuCtxSynchronize(void) {
  usleep((device_seconds - awaited_seconds) * 1e6);
  awaited_seconds = device_seconds;
  while (read_number(open_unit, "paused")) usleep(5000);
  return context_status();
}

int cuEventCreate(double **event, unsigned flags) {
  *event = calloc(1, sizeof **event);
  return SUCCESS;
}

int cuEventRecord(double *event, void *stream) {
  *event = device_seconds;
  return context_status();
}

int cuEventElapsedTime(float *milliseconds, const double *start, const double *end) {
  int64_t divisor = read_number(open_unit, "timerDivisor");
  *milliseconds = 1000 * (*end - *start) / (divisor ? divisor : 1);
  return SUCCESS;
}
