// An S3 server that stores nothing, in C so that it is not the limit of wrk or of weft.
//
//   null-server BODY [CERT KEY]     prints its loopback port
//
// A long object's bytes are those of the file BODY, again and again.
// The bucket `null-SIZE[-DELAY]` has objects of SIZE bytes, and answers a GET after DELAY microseconds.
// It ends when its standard input closes. A byte N there asks for the tally of the clients that came to 127.0.0.N.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { MAX_FDS = 1 << 17, HEAD_BYTES = 8192, WASTE_BYTES = 1 << 20, INLINE_BYTES = 16000, PAGE_ENTRIES = 1000 };

struct tally {
  long gets, heads, puts, lists, deletes, others, body_bytes;
};

struct connection {
  SSL *tls;
  char head[HEAD_BYTES], reply[512 + INLINE_BYTES];
  long head_length, unread, reply_length, reply_sent, body_length, body_sent, arrived_us, due_us;
  const char *document; // The body, or NULL for filler.
  struct tally *tally;
  long *counter;
  int wants_room;
};

static struct connection *connections[MAX_FDS];
static int poller, timer, filler_file;
static long filler_bytes;
static char *filler, page[PAGE_ENTRIES * 400];
static struct tally tallies[256];
static long held_us, held_count;
// One delay is in use at a time, so replies fall due in the order of their requests.
static int delayed[MAX_FDS];
static unsigned delayed_first, delayed_end;

static long now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void watch(int operation, int fd, unsigned events) {
  epoll_ctl(poller, operation, fd, &(struct epoll_event){.events = events, .data.fd = fd});
}

static void drop(int fd) {
  SSL_free(connections[fd]->tls);
  free(connections[fd]);
  connections[fd] = NULL;
  close(fd);
}

// These two give -1 for "not now" and 0 for a connection that is gone.
static long tls_result(SSL *tls, int result) {
  int error = SSL_get_error(tls, result);
  return result > 0 ? result : error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE ? -1 : 0;
}
static long tcp_result(long result) { return result < 0 && errno != EAGAIN ? 0 : result; }

static long send_some(int fd, struct connection *c, const char *bytes, long length) {
  if (c->tls) return tls_result(c->tls, SSL_write(c->tls, bytes, length));
  return tcp_result(write(fd, bytes, length));
}

static long send_filler(int fd, struct connection *c, long left) {
  off_t at = c->body_sent % filler_bytes;
  long length = left < filler_bytes - at ? left : filler_bytes - at;
  return c->tls ? send_some(fd, c, filler + at, length) : tcp_result(sendfile(fd, filler_file, &at, length));
}

static void send_reply(int fd) {
  struct connection *c = connections[fd];
  while (c->reply_sent < c->reply_length || c->body_sent < c->body_length) {
    long left = c->body_length - c->body_sent, in_head = c->reply_sent < c->reply_length;
    long sent = in_head       ? send_some(fd, c, c->reply + c->reply_sent, c->reply_length - c->reply_sent)
                : c->document ? send_some(fd, c, c->document + c->body_sent, left)
                              : send_filler(fd, c, left);
    if (sent == 0) return drop(fd);
    if (sent < 0) {
      if (!c->wants_room) watch(EPOLL_CTL_MOD, fd, EPOLLOUT);
      c->wants_room = 1;
      return;
    }
    *(in_head ? &c->reply_sent : &c->body_sent) += sent;
    if (!in_head) c->tally->body_bytes += sent;
  }
  if (c->wants_room) watch(EPOLL_CTL_MOD, fd, EPOLLIN);
  c->wants_room = c->head_length = 0;
  ++*c->counter;
}

// The keys of the set whose id follows `folder` in the request, since weft checks what a listing holds.
static const char *page_for(const char *folder) {
  static char id[13];
  if (!folder || !strncmp(id, folder + 10, 12)) return page;
  strncpy(id, folder + 10, 12);
  char *at = page + sprintf(page, "<ListBucketResult><IsTruncated>false</IsTruncated>");
  for (int entry = 0; entry < PAGE_ENTRIES; entry++)
    at += sprintf(at,
                  "<Contents><Key>is-listed/%s.%d.rnd</Key><LastModified>2024-01-01T00:00:00.000Z</LastModified>"
                  "<ETag>&#34;d41d8cd98f00b204e9800998ecf8427e&#34;</ETag><Size>1000</Size><Owner><ID>%064d</ID>"
                  "<DisplayName>null</DisplayName></Owner><StorageClass>STANDARD</StorageClass></Contents>",
                  id, entry, 0);
  sprintf(at, "</ListBucketResult>");
  return page;
}

static void plan_reply(struct connection *c) {
  char *path = strchr(c->head, ' ') + 1, *rest = path, method = c->head[0];
  long size = strncmp(path, "/null-", 6) ? 0 : strtol(path + 6, &rest, 10);
  long delay_us = *rest == '-' ? strtol(rest + 1, &rest, 10) : 0;
  int is_object = rest[0] == '/' && rest[1] != '?' && rest[1] != ' ';
  c->document = NULL;
  struct tally *t = c->tally;
  c->counter = &t->others;
  if (is_object) c->counter = method == 'G' ? &t->gets : method == 'H' ? &t->heads : method == 'P' ? &t->puts : &t->deletes;
  else if (method == 'P' && strstr(rest, "?delete")) c->counter = &t->deletes, c->document = "<DeleteResult></DeleteResult>";
  else if (method == 'G' && strstr(rest, "?location")) c->document = "<LocationConstraint></LocationConstraint>";
  else if (method == 'G' && strstr(rest, "-listed")) c->counter = &t->lists, c->document = page_for(strstr(rest, "-listed%2F"));
  else if (method == 'G') c->document = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>";
  if (is_object && method == 'P' && strstr(rest, "?uploads"))
    c->document = "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>";
  else if (is_object && c->head[1] == 'O') c->document = "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>";

  long length = c->document ? (long)strlen(c->document) : is_object && (method == 'G' || method == 'H') ? size : 0;
  c->reply_length = sprintf(c->reply,
                            "HTTP/1.1 200 OK\r\nContent-Length: %ld\r\nContent-Type: application/octet-stream\r\n"
                            "ETag: \"d41d8cd98f00b204e9800998ecf8427e\"\r\nLast-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n\r\n",
                            length);
  c->body_length = method == 'H' ? 0 : length;
  c->reply_sent = c->body_sent = 0;
  if (c->body_length <= INLINE_BYTES) {
    if (c->document) memcpy(c->reply + c->reply_length, c->document, c->body_length);
    c->reply_length += c->body_length;
    c->body_length = 0;
  }
  c->due_us = delay_us && method == 'G' ? (c->arrived_us = now_us()) + delay_us : 0;
}

static void send_due_replies(void) {
  long next_us = 0;
  for (; delayed_first != delayed_end && !next_us; delayed_first += !next_us) {
    int fd = delayed[delayed_first % MAX_FDS];
    struct connection *c = connections[fd];
    if (!c || !c->due_us) continue;
    if (c->due_us > now_us()) {
      next_us = c->due_us;
      continue;
    }
    held_us += now_us() - c->arrived_us, held_count++, c->due_us = 0;
    send_reply(fd);
  }
  struct itimerspec when = {.it_value = {next_us / 1000000, next_us % 1000000 * 1000}};
  timerfd_settime(timer, TFD_TIMER_ABSTIME, &when, NULL);
}

static void receive(int fd) {
  static char waste[WASTE_BYTES];
  struct connection *c = connections[fd];
  do {
    char *into = c->unread ? waste : c->head + c->head_length;
    long room = c->unread ? WASTE_BYTES : HEAD_BYTES - 1 - c->head_length;
    // MSG_TRUNC discards an upload without copying it.
    long got = c->tls ? tls_result(c->tls, SSL_read(c->tls, into, room)) : tcp_result(recv(fd, into, room, c->unread ? MSG_TRUNC : 0));
    if (got == 0) return drop(fd);
    if (got < 0) return;
    if (c->unread) {
      c->unread -= got;
      c->tally->body_bytes += got;
    } else {
      c->head[c->head_length += got] = 0;
      char *end = strstr(c->head, "\r\n\r\n");
      if (!end) continue;
      *end = 0;
      char *length = c->head[0] == 'P' ? strcasestr(c->head, "\ncontent-length:") : NULL;
      c->unread = (length ? atol(length + 16) : 0) - (c->head + c->head_length - end - 4);
      *strchrnul(c->head, '\r') = 0;
    }
    if (c->unread) continue;
    plan_reply(c);
    if (!c->due_us) return send_reply(fd);
    delayed[delayed_end++ % MAX_FDS] = fd;
    if (delayed_end - delayed_first == 1) send_due_replies();
    return;
  } while (c->tls);
}

static void accept_all(int listener, SSL_CTX *context) {
  for (int fd; (fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK)) >= 0;) {
    struct connection *c = connections[fd] = calloc(1, sizeof *c);
    struct sockaddr_in local;
    getsockname(fd, (void *)&local, &(socklen_t){sizeof local});
    c->tally = &tallies[ntohl(local.sin_addr.s_addr) & 255];
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (context) c->tls = SSL_new(context), SSL_set_fd(c->tls, fd), SSL_set_accept_state(c->tls);
    watch(EPOLL_CTL_ADD, fd, EPOLLIN);
  }
}

static void answer_question(void) {
  unsigned char host;
  if (read(0, &host, 1) != 1) exit(0);
  struct tally *t = &tallies[host];
  printf("{\"get\":%ld,\"head\":%ld,\"put\":%ld,\"list\":%ld,\"delete\":%ld,\"bodyBytes\":%ld,\"heldUs\":%ld,\"held\":%ld}\n",
         t->gets, t->heads, t->puts, t->lists, t->deletes, t->body_bytes, held_us, held_count);
}

int main(int argc, char **argv) {
  signal(SIGPIPE, SIG_IGN);
  setlinebuf(stdout);
  filler_file = open(argv[1], O_RDONLY);
  filler_bytes = lseek(filler_file, 0, SEEK_END);
  filler = mmap(NULL, filler_bytes, PROT_READ, MAP_SHARED, filler_file, 0);
  SSL_CTX *context = argc == 4 ? SSL_CTX_new(TLS_server_method()) : NULL;
  if (context) {
    SSL_CTX_use_certificate_file(context, argv[2], SSL_FILETYPE_PEM);
    SSL_CTX_use_PrivateKey_file(context, argv[3], SSL_FILETYPE_PEM);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
    SSL_CTX_set_read_ahead(context, 1);
  }

  // Reached from any loopback address, which gives the scale benchmark its many endpoints. Nothing else is let in.
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  struct sockaddr_in address = {.sin_family = AF_INET};
  if (setsockopt(listener, SOL_SOCKET, SO_BINDTODEVICE, "lo", 3)) address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (bind(listener, (void *)&address, sizeof address) || listen(listener, 65535)) return 1;
  getsockname(listener, (void *)&address, &(socklen_t){sizeof address});
  printf("%d\n", ntohs(address.sin_port));

  poller = epoll_create1(0);
  timer = timerfd_create(CLOCK_MONOTONIC, 0);
  for (int at = 0; at < 3; at++) watch(EPOLL_CTL_ADD, (int[]){0, listener, timer}[at], EPOLLIN);
  for (struct epoll_event events[256];;) {
    for (int count = epoll_wait(poller, events, 256, -1), at = 0; at < count; at++) {
      int fd = events[at].data.fd;
      if (fd == listener) accept_all(listener, context);
      else if (fd == timer) send_due_replies();
      else if (fd == 0) answer_question();
      else if (connections[fd] && connections[fd]->wants_room) send_reply(fd);
      else if (connections[fd]) receive(fd);
    }
  }
}
