#include "runtime/probe/remote_context.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <bit>
#include <mutex>

#include "runtime/device_state.hpp"
#include "runtime/probe/channel.hpp"
#include "runtime/probe/probe.hpp"

namespace kernwell::detail {
namespace {

// Bounds the memory that a transfer takes in both processes.
constexpr std::size_t max_message_bytes = std::size_t{1} << 20;

// The helper, and the socket to it. It makes one call at a time.
class Connection {
 public:
  Connection(const FoundDevice& device, const RemoteOptions& options, std::array<int, 2> sockets)
      : label_(label(device.info)),
        is_watched_(options.is_watched),
        progress_(is_watched_ ? options.monitor : Monitor{.stop = options.monitor.stop}, label_),
        channel_(sockets[0], [this] { keep_watch(); }) {
    const Channel helpers_end(sockets[1]);
    helper_ = start_helper({.devices = {device}, .serves = true},
                           {.reply = sockets[1], .shares_standard_output = !is_watched_});
    if (is_watched_) watchdog_.emplace(*helper_, Watchdog::Work::build, probe_seconds());
  }

  // Returns the number of the device's context, or 0 if the program that started is no helper.
  ObjectId open() {
    if (channel_.receive_bytes(probe_greeting.size()) != probe_greeting) return 0;
    return result_of(channel_.receive()).get<ObjectId>();
  }

  MessageReader call(const std::string& request) {
    const std::lock_guard lock(mutex_);
    if (fault_) throw_fault();
    if (watchdog_) watchdog_->note_work();
    if (is_watched_) keep_watch();  // Wrong results could keep the caller in a loop of quick calls.
    return result_of(channel_.send(request) ? channel_.receive() : std::nullopt);
  }

  void release(ObjectId id) noexcept try {
    if (getpid() != owner_) return;
    const std::lock_guard lock(mutex_);
    if (!fault_) channel_.send(message_of(Call::release, id));
  } catch (const std::exception&) {
    // The next call reports the fault.
  }

  Fault fault() const {
    const std::lock_guard lock(mutex_);
    return fault_;
  }

 private:
  [[noreturn]] void throw_fault() const {
    throw DeviceError(fmt::format("{}: {}", label_, fault_.message));
  }

  void keep_watch() {
    try {
      progress_.update();
    } catch (...) {
      fault_ = {Fault::Kind::failed, "its work was stopped"};  // A reply is still on its way.
      throw;
    }
    if (watchdog_) fault_ = watchdog_->check();
    if (fault_) throw_fault();
  }

  MessageReader result_of(std::optional<std::string> reply) {
    if (!reply) {
      helper_->ends_by(ChildProcess::Clock::now() + std::chrono::seconds(2));
      fault_ = crash_of(*helper_);
      throw_fault();
    }
    MessageReader in(std::move(*reply));
    const auto outcome = in.get<Outcome>();
    if (outcome == Outcome::done) return in;
    const auto [code, message] = in.get_each<int, std::string>();
    if (outcome == Outcome::compile_error) throw CompileError(message, code);
    if (outcome == Outcome::out_of_memory) throw OutOfMemoryError(message, code);
    if (outcome == Outcome::usage_error) throw UsageError(message);
    throw DeviceError(message, code);
  }

  std::string label_;
  bool is_watched_;
  pid_t owner_ = getpid();
  CompileProgress progress_;
  std::optional<Watchdog> watchdog_;
  Channel channel_;
  std::unique_ptr<ChildProcess> helper_;
  mutable std::mutex mutex_;
  Fault fault_;
};

// A handle's pointer is the object's number in the helper.
ObjectId id_of(const void* native) { return reinterpret_cast<std::uintptr_t>(native); }

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class ForwardingContext final : public RemoteContext {
 public:
  ForwardingContext(std::shared_ptr<Connection> connection, ObjectId id)
      : connection_(std::move(connection)), self_(own<void>(id, nullptr)) {}

  [[nodiscard]] Fault fault() const override { return connection_->fault(); }

  std::vector<Part> partition(const Partition& how) override {
    std::vector<Part> parts;
    for (const auto& [units, id] : call(Call::partition, how.kind, how.units)
                                       .get<std::vector<std::array<std::uint64_t, 2>>>())
      parts.push_back(
          {static_cast<unsigned>(units), std::make_shared<ForwardingContext>(connection_, id)});
    return parts;
  }

  std::optional<std::uint64_t> free_bytes() override {
    return call(Call::free_bytes).get<std::optional<std::uint64_t>>();
  }

  Handle<NativeMemory> allocate(std::size_t bytes) override {
    return create<NativeMemory>(Call::allocate, bytes);
  }

  Handle<std::byte> allocate_pinned(std::size_t bytes) override {
    const auto memory = std::make_shared<std::vector<std::byte>>(bytes);
    return {memory, memory->data()};
  }

  std::string preamble(Precision precision) override {
    return call(Call::preamble, precision).get<std::string>();
  }

  std::string build_identity(Precision precision) override {
    return call(Call::build_identity, precision).get<std::string>();
  }

  BuildResult build(const BuildJob& job) override {
    return decode_reply(call(Call::build, encode(ProbeRequest{.builds = {job}})).get<std::string>())
        .value()
        .builds.at(0);
  }

  Handle<NativeModule> load(const std::string& binary, Precision precision) override {
    return create<NativeModule>(Call::load, binary, precision);
  }

  std::vector<std::string> rejected_options() override {
    return call(Call::rejected_options).get<std::vector<std::string>>();
  }

  std::vector<std::string> options_for(Precision precision) override {
    return call(Call::options_for, precision).get<std::vector<std::string>>();
  }

  FloatClaims float_claims() override { return call(Call::float_claims).get<FloatClaims>(); }

  LoadedKernel find_kernel(const Handle<NativeModule>& module, const std::string& name) override {
    const auto [id, knows_parameters, parameter_bytes, max_group_size, required_group] =
        call(Call::find_kernel, id_of(module.get()), name)
            .get_each<ObjectId, bool, std::vector<std::size_t>, unsigned, GroupShape>();
    return {own<NativeKernel>(id, module),
            knows_parameters ? std::optional(parameter_bytes) : std::nullopt, max_group_size,
            required_group};
  }

  Handle<NativeQueue> create_queue() override { return create<NativeQueue>(Call::create_queue); }

  void write(NativeQueue* queue, NativeMemory* to, std::size_t offset,
             std::span<const std::byte> from) override {
    for (std::size_t done = 0; done < from.size(); done += max_message_bytes)
      call(Call::write, id_of(queue), id_of(to), offset + done,
           text_of(from).substr(done, max_message_bytes));
  }

  void read(NativeQueue* queue, NativeMemory* from, std::size_t offset,
            std::span<std::byte> to) override {
    for (std::size_t done = 0; done < to.size(); done += max_message_bytes) {
      const std::size_t size = std::min(max_message_bytes, to.size() - done);
      call(Call::read, id_of(queue), id_of(from), offset + done, size)
          .get<std::string>()
          .copy(reinterpret_cast<char*>(&to[done]), size);
    }
  }

  void zero(NativeQueue* queue, NativeMemory* memory, std::size_t bytes) override {
    call(Call::zero, id_of(queue), id_of(memory), bytes);
  }

  void launch(NativeQueue* queue, NativeKernel* kernel, const LaunchShape& shape,
              std::span<const LaunchArgument> arguments) override {
    std::vector<std::string_view> values;
    std::vector<std::size_t> local_bytes;
    std::vector<ObjectId> buffers;
    for (const LaunchArgument& argument : arguments) {
      values.push_back(text_of(argument.value));
      local_bytes.push_back(argument.local_bytes);
      buffers.push_back(id_of(argument.memory));
    }
    call(Call::launch, id_of(queue), id_of(kernel), shape, values, local_bytes, buffers);
  }

  void finish(NativeQueue* queue) override { call(Call::finish, id_of(queue)); }

  Handle<NativeEvent> record(NativeQueue* queue) override {
    return create<NativeEvent>(Call::record, id_of(queue));
  }

  void wait_on_host(NativeEvent* event) override { call(Call::wait_on_host, id_of(event)); }

  void wait_on_queue(NativeQueue* queue, NativeEvent* event) override {
    call(Call::wait_on_queue, id_of(queue), id_of(event));
  }

  double seconds_between(NativeEvent* earlier, NativeEvent* later) override {
    return call(Call::seconds_between, id_of(earlier), id_of(later)).get<double>();
  }

 private:
  template <class... Arguments>
  MessageReader call(Call what, const Arguments&... arguments) {
    return connection_->call(message_of(what, id_of(self_.get()), arguments...));
  }

  // `parent` is what the object was made from, and must outlast it in the helper too.
  template <class Native>
  Handle<Native> own(ObjectId id, std::shared_ptr<void> parent) const {
    return {std::bit_cast<Native*>(id), [connection = connection_, parent = std::move(parent)](
                                            Native* done) { connection->release(id_of(done)); }};
  }

  template <class Native, class... Arguments>
  Handle<Native> create(Call what, const Arguments&... arguments) {
    return own<Native>(call(what, arguments...).template get<ObjectId>(), self_);
  }

  std::shared_ptr<Connection> connection_;
  Handle<void> self_;
};

}  // namespace

std::shared_ptr<RemoteContext> open_in_helper(const FoundDevice& device,
                                              const RemoteOptions& options) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return nullptr;
  const auto connection = std::make_shared<Connection>(device, options, sockets);
  const ObjectId id = connection->open();
  return id != 0 ? std::make_shared<ForwardingContext>(connection, id) : nullptr;
}

}  // namespace kernwell::detail
