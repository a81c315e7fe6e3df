#include "runtime/probe/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace kernwell::detail {

Channel::Channel(int socket, std::function<void()> while_waiting)
    : socket_(socket), while_waiting_(std::move(while_waiting)) {}

Channel::~Channel() { close(socket_); }

bool Channel::send(std::string_view message) { return send_bytes(message_of(message)); }

std::optional<std::string> Channel::receive() {
  const auto size = receive_bytes(sizeof(std::size_t));
  return size ? receive_bytes(MessageReader(*size).get<std::size_t>()) : std::nullopt;
}

bool Channel::send_bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !can_retry(POLLOUT)) return false;
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::optional<std::string> Channel::receive_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): callers take turns by design.
    const ssize_t received = recv(socket_, &bytes[done], count - done, MSG_DONTWAIT);
    if (received == 0 || (received < 0 && !can_retry(POLLIN))) return std::nullopt;
    if (received > 0) done += static_cast<std::size_t>(received);
  }
  return bytes;
}

// After a failed transfer: waits a little for `event`, unless the failure is final.
bool Channel::can_retry(short event) {
  constexpr int milliseconds = 50;
  if (errno != EAGAIN && errno != EINTR) return false;
  pollfd wanted{socket_, event, 0};
  if (poll(&wanted, 1, while_waiting_ ? milliseconds : -1) <= 0 && while_waiting_) while_waiting_();
  return true;
}

}  // namespace kernwell::detail
