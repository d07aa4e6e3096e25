// The least that an upload by write() can cost: one unchanging buffer, no signature and no record.
//
//   bare-uploader ADDRESS PORT CONNECTIONS SIZE [hash]
//
// With `hash`, every byte also goes through OpenSSL's SHA-256, as a signed payload must. It stops after a minute.
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { MAX_FDS = 1024, SLICE_BYTES = 1 << 18 };

static unsigned char slice[SLICE_BYTES];
static long unsent[MAX_FDS], size;
static int poller, hashes;

static void watch(int operation, int fd, unsigned events) {
  epoll_ctl(poller, operation, fd, &(struct epoll_event){.events = events, .data.fd = fd});
}

static void start_request(int operation, int fd) {
  dprintf(fd, "PUT /null/key HTTP/1.1\r\ncontent-length: %ld\r\n\r\n", size);
  unsent[fd] = size;
  watch(operation, fd, EPOLLOUT);
}

static void send_slice(int fd) {
  long sent = write(fd, slice, unsent[fd] < SLICE_BYTES ? unsent[fd] : SLICE_BYTES);
  if (sent <= 0) return;
  if (hashes) SHA256(slice, sent, (unsigned char[SHA256_DIGEST_LENGTH]){0});
  if ((unsent[fd] -= sent) == 0) watch(EPOLL_CTL_MOD, fd, EPOLLIN);
}

int main(int argc, char **argv) {
  alarm(60);
  size = atol(argv[4]);
  hashes = argc > 5;
  for (int at = 0; at < SLICE_BYTES; at++) slice[at] = rand();
  poller = epoll_create1(0);
  struct sockaddr_in address = {AF_INET, htons(atoi(argv[2])), {inet_addr(argv[1])}};
  for (int left = atoi(argv[3]); left > 0; left--) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd >= MAX_FDS || connect(fd, (void *)&address, sizeof address)) return 1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    fcntl(fd, F_SETFL, O_NONBLOCK);
    start_request(EPOLL_CTL_ADD, fd);
  }
  for (struct epoll_event events[MAX_FDS];;) {
    for (int count = epoll_wait(poller, events, MAX_FDS, -1), at = 0; at < count; at++) {
      int fd = events[at].data.fd;
      if (unsent[fd]) send_slice(fd);
      else if (read(fd, (char[512]){0}, 512) > 0) start_request(EPOLL_CTL_MOD, fd);
      else return 1;
    }
  }
}
