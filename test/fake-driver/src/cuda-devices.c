/* libcuda.so.1: which devices a process sees, and its context. DRIVER is the branch, as for NVML. */
#include "cuda.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int open_unit = -1;
/* Fixed at cuInit, for the life of the process. */
static int devices[MOST_UNITS], device_count;

static bool is_lost(int unit) { return read_number(card_of(unit), "cudaLost"); }
int context_status(void) { return is_lost(open_unit) ? UNKNOWN : SUCCESS; }

/* CUDA counts the fastest card first, and leaves out the lost ones. */
static int cards_in_order(int cards[MOST_UNITS]) {
  int all[MOST_UNITS], count = 0;
  for (int n = 0, total = children_of(HOST, all); n < total; n++) {
    if (is_lost(all[n])) continue;
    int place = count++;
    for (; place > 0 && read_number(cards[place - 1], "speedRank") < read_number(all[n], "speedRank"); place--) {
      cards[place] = cards[place - 1];
    }
    cards[place] = all[n];
  }
  return count;
}

/* The unit that an entry of CUDA_VISIBLE_DEVICES names, or -1. */
static int unit_named(const char *entry) {
  int cards[MOST_UNITS], matches = 0, match = -1;
  if (isdigit(entry[0])) return atoi(entry) < cards_in_order(cards) ? cards[atoi(entry)] : -1;
  for (int unit = 0; unit < unit_count(); unit++) {
    char uuid[96], path[96];
    read_text(unit, "uuid", uuid, sizeof uuid);
    read_text(unit, "migPath", path, sizeof path);
    if (is_lost(unit) || (strstr(uuid, entry) != uuid && strcmp(path, entry) != 0)) continue;
    matches++;
    match = unit;
  }
  return matches == 1 ? match : -1;
}

/* A card in MIG mode gives its first slice, and the first slice hides every other device. */
static void show(int unit) {
  int slices[MOST_UNITS];
  if (read_number(unit, "migEnabled")) {
    if (children_of(unit, slices) == 0) return;
    unit = slices[0];
  }
  if (device_count > 0 && is_slice(devices[0])) return;
  if (is_slice(unit)) device_count = 0;
  devices[device_count++] = unit;
}

int cuInit(unsigned flags) {
  if (flags != 0) return INVALID_VALUE;
  if (read_number(HOST, "cudaInitStatus")) return read_number(HOST, "cudaInitStatus");
  if (device_count > 0) return SUCCESS;
  usleep(read_number(HOST, "cudaInitMicroseconds"));
  const char *setting = getenv("CUDA_VISIBLE_DEVICES");
  if (setting) {
    char *entries = strdup(setting), *rest = entries;
    for (int unit; rest && *rest && (unit = unit_named(strsep(&rest, ","))) >= 0;) show(unit);
    free(entries);
  } else {
    if (read_number(HOST, "cudaInitStatusUnpinned")) return read_number(HOST, "cudaInitStatusUnpinned");
    int cards[MOST_UNITS];
    for (int n = 0, count = cards_in_order(cards); n < count; n++) show(cards[n]);
  }
  return device_count > 0 ? SUCCESS : NO_DEVICE;
}

int cuGetErrorName(int status, const char **name) {
  switch (status) {
  case OUT_OF_MEMORY: *name = "CUDA_ERROR_OUT_OF_MEMORY"; return SUCCESS;
  case NO_DEVICE: *name = "CUDA_ERROR_NO_DEVICE"; return SUCCESS;
  case NOT_SUPPORTED: *name = "CUDA_ERROR_NOT_SUPPORTED"; return SUCCESS;
  case 803: *name = "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"; return SUCCESS;
  case UNKNOWN: *name = "CUDA_ERROR_UNKNOWN"; return SUCCESS;
  default: *name = NULL; return INVALID_VALUE;
  }
}

int cuDeviceGetCount(int *count) {
  *count = device_count;
  return SUCCESS;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return ordinal < device_count ? SUCCESS : INVALID_DEVICE;
}

int cuDeviceGetName(char *name, int room, int device) {
  return read_text(devices[device], "name", name, room) ? SUCCESS : INVALID_VALUE;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
  *bytes = read_number(devices[device], "totalBytes") - read_number(devices[device], "reservedBytes");
  return SUCCESS;
}

static int uuid_bytes(int unit, unsigned char bytes[16]) {
  char text[96], digits[3] = "";
  read_text(unit, "uuid", text, sizeof text);
  const char *next = strchr(text, '-');
  for (int n = 0; n < 16; n++) {
    if (*next == '-') next++;
    memcpy(digits, next, 2);
    bytes[n] = strtol(digits, NULL, 16);
    next += 2;
  }
  return SUCCESS;
}

int cuDeviceGetUuid(unsigned char *bytes, int device) { return uuid_bytes(card_of(devices[device]), bytes); }
#if DRIVER >= 470
int cuDeviceGetUuid_v2(unsigned char *bytes, int device) { return uuid_bytes(devices[device], bytes); }
#endif

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  static const char *const FACTS[128] = {
      [17] = "display", [18] = "unified", [32] = "ecc", [33] = "pciBus", [50] = "pciDomain",
  };
  static const int CONSTANTS[128] = {
      [16] = MULTIPROCESSORS, [38] = 4 << 20, [39] = THREADS_PER_MULTIPROCESSOR, [75] = 8,
  };
  if (attribute < 0 || attribute >= 128) return INVALID_VALUE;
  *value = FACTS[attribute] ? read_number(card_of(devices[device]), FACTS[attribute]) : CONSTANTS[attribute];
  return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  int unit = devices[device];
  if (is_lost(unit)) return UNKNOWN;
  if (open_unit >= 0 && open_unit != unit) return NOT_SUPPORTED;
  if (open_unit < 0 && !hold(unit, read_number(unit, "contextBytes"))) return OUT_OF_MEMORY;
  usleep(read_number(unit, "contextMicroseconds"));
  open_unit = unit;
  *context = &open_unit;
  log_event("opened", unit, free_bytes(unit));
  return SUCCESS;
}

int cuCtxSetCurrent(void *context) { return context == &open_unit ? SUCCESS : INVALID_VALUE; }
