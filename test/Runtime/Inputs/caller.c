// Calls the demo's function as the first argument says.

#include "linear.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static char *memory(int device, int array) {
  return (char *)(((uintptr_t)(device + 1) << 40) + ((uintptr_t)array << 30));
}

static void report(heddle_status status) {
  printf("status %d: %s\n", (int)status.code, status.message);
}

static heddle_status run(int device, uintptr_t stream) {
  return linear(memory(device, 0), memory(device, 1), memory(device, 2),
                (void *)stream);
}

// Odd threads make only bad calls, and must never disturb the even ones.
static void *work(void *argument) {
  int number = (int)(uintptr_t)argument;
  int device = number / 2 % 2;
  for (int i = 0; i < 200; ++i) {
    heddle_status status = number % 2 ? linear(NULL, NULL, NULL, NULL)
                                      : run(device, 0x200 + device);
    if (strcmp(status.message,
               number % 2 ? "arg0 is a null pointer" : "success"))
      report(status);
  }
  return NULL;
}

int main(int argc, char **argv) {
  if (strcmp(argv[1], "once") == 0) {
    report(run(0, 0x200));
  } else if (strcmp(argv[1], "devices") == 0) {
    report(run(0, 0x200));
    report(run(1, 0x201));
    report(run(1, 0));
  } else if (strcmp(argv[1], "pointers") == 0) {
    report(linear(memory(0, 0), NULL, memory(0, 2), NULL));
    report(linear(memory(0, 0), memory(0, 1), memory(0, 2) + 8, NULL));
    report(linear(memory(0, 0), memory(0, 1), memory(0, 1) + 4096, NULL));
    report(linear(memory(0, 0), memory(0, 0), memory(0, 2), NULL));
  } else {
    pthread_t threads[8];
    for (uintptr_t i = 0; i < 8; ++i)
      pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 8; ++i)
      pthread_join(threads[i], NULL);
  }
  return 0;
}
