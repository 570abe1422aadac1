/* Preloaded, it leaves the file "synced" once the process has written a mapping through. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int msync(void* address, size_t size, int flags) {
  const int result = syscall(SYS_msync, address, size, flags);
  if (result == 0 && (flags & MS_SYNC)) close(creat("synced", 0666));
  return result;
}
