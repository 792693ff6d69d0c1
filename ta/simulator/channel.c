#include "channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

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

/* A descriptor rides on one byte of its own. */
struct file_message {
  uint8_t byte;
  struct iovec part;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct msghdr header_of(struct file_message *message) {
  *message = (struct file_message){.part = {&message->byte, 1}};
  return (struct msghdr){.msg_iov = &message->part,
                         .msg_iovlen = 1,
                         .msg_control = message->control,
                         .msg_controllen = sizeof(message->control)};
}

bool channel_send_file(int fd, int file) {
  struct file_message message;
  struct msghdr header = header_of(&message);
  struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
  *rights = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof(file)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(rights), &file, sizeof(file));
  return TEMP_FAILURE_RETRY(sendmsg(fd, &header, MSG_NOSIGNAL)) == 1;
}

bool channel_receive_file(int fd, int *file) {
  struct file_message message;
  struct msghdr header = header_of(&message);
  if (TEMP_FAILURE_RETRY(recvmsg(fd, &header, 0)) != 1 || CMSG_FIRSTHDR(&header) == NULL) {
    return false;
  }
  memcpy(file, CMSG_DATA(CMSG_FIRSTHDR(&header)), sizeof(*file));
  return true;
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

/* Linux also wakes a thread in recv() when the other side reads, but not one in poll(). */
bool channel_receive_frame(int fd, struct frame *frame) {
  struct pollfd readable = {.fd = fd, .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(&readable, 1, -1)) == 1 &&
         channel_receive(fd, frame, sizeof(*frame));
}
