#include "channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/uio.h>

static bool send_all(int fd, struct iovec *parts, size_t count) {
  while (count > 0) {
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    ssize_t result = sendmsg(fd, &message, MSG_NOSIGNAL);
    if (result < 0 && errno != EINTR) {
      return false;
    }
    size_t sent = result < 0 ? 0 : (size_t)result;
    for (; count > 0 && sent >= parts->iov_len; parts++, count--) {
      sent -= parts->iov_len;
    }
    if (count > 0) {
      parts->iov_base = (uint8_t *)parts->iov_base + sent;
      parts->iov_len -= sent;
    }
  }
  return true;
}

bool channel_send(int fd, void *data, size_t size) {
  return send_all(fd, &(struct iovec){data, size}, 1);
}

bool channel_send_frame(int fd, struct frame *frame, void *const buffers[CHANNEL_PARAMS]) {
  struct iovec parts[1 + CHANNEL_PARAMS] = {{frame, sizeof(*frame)}};
  for (size_t i = 0; i < CHANNEL_PARAMS; i++) {
    parts[1 + i] = (struct iovec){buffers[i], frame->params[i].carried};
  }
  return send_all(fd, parts, 1 + CHANNEL_PARAMS);
}

bool channel_receive(int fd, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t result = recv(fd, (uint8_t *)data + done, size - done, 0);
    if (result > 0) {
      done += (size_t)result;
    } else if (result == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}
