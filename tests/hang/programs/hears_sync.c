/* Preloaded, it leaves the file "synced" once the process has written a file through. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int file) {
  const int result = syscall(SYS_fdatasync, file);
  if (result == 0) close(creat("synced", 0666));
  return result;
}
