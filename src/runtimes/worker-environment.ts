/** The environment of a worker and of all that it starts. */
export const workerEnvironment = (home: string) => ({
  HOME: home,
  LANG: 'C.UTF-8',
  // Otherwise glibc keeps what large buffers and each thread have used, some 20 MB in an idle worker.
  MALLOC_MMAP_THRESHOLD_: String(128 * 1024),
  MALLOC_ARENA_MAX: '1',
});
