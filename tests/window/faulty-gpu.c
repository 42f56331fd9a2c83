/* A Vulkan driver that is Mesa's software one, but for a fault when a frame is asked for.
 *
 * FAULT is "RESULT N": every Nth request gets that VkResult. Each request adds a letter to the file
 * requests.txt, `F` for a fault and `.` for a frame. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void *Lookup(void *owner, const char *name);
typedef int Acquire(void *device, uint64_t chain, uint64_t timeout, uint64_t semaphore, uint64_t fence, uint32_t *index);

static Lookup *real_device_lookup;
static Acquire *real_acquire;

static void *real(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

static int acquire(void *device, uint64_t chain, uint64_t timeout, uint64_t semaphore, uint64_t fence, uint32_t *index) {
  static int requests;
  int result, period;
  sscanf(getenv("FAULT"), "%d %d", &result, &period);
  int is_faulty = ++requests % period == 0;
  FILE *log = fopen("requests.txt", "a");
  fputc(is_faulty ? 'F' : '.', log);
  fclose(log);
  return is_faulty ? result : real_acquire(device, chain, timeout, semaphore, fence, index);
}

static void *device_lookup(void *device, const char *name) {
  void *found = real_device_lookup(device, name);
  if (!found || strcmp(name, "vkAcquireNextImageKHR")) return found;
  real_acquire = found;
  return acquire;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  void *found = ((Lookup *)real("vk_icdGetInstanceProcAddr"))(instance, name);
  if (!found || strcmp(name, "vkGetDeviceProcAddr")) return found;
  real_device_lookup = found;
  return device_lookup;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  return ((int (*)(uint32_t *))real("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
