#include "runtime/probe/context_server.hpp"

#include <fcntl.h>

#include <cstdio>
#include <map>

#include "runtime/backends.hpp"
#include "runtime/probe/channel.hpp"
#include "runtime/probe/protocol.hpp"

namespace kernwell::detail {
namespace {

// The result of `work` as a reply, or the exception that it threw.
template <class Work>
std::string reply_to(const Work& work) {
  const auto failure = [](Outcome outcome, const Error& error, int code) {
    return message_of(outcome, code, std::string_view(error.what()));
  };
  try {
    return message_of(Outcome::done) + work();
  } catch (const CompileError& error) {
    return failure(Outcome::compile_error, error, error.code());
  } catch (const OutOfMemoryError& error) {
    return failure(Outcome::out_of_memory, error, error.code());
  } catch (const DeviceError& error) {
    return failure(Outcome::device_error, error, error.code());
  } catch (const Error& error) {
    return failure(Outcome::usage_error, error, 0);
  }
}

class ContextServer {
 public:
  ObjectId keep(std::shared_ptr<void> object) {
    objects_.emplace(++last_id_, std::move(object));
    return last_id_;
  }

  void release(ObjectId id) { objects_.erase(id); }

  std::string carry_out(Call call, MessageReader& in) {
    Context& context = *next<Context>(in);
    switch (call) {
      case Call::partition: return partition(context, in);
      case Call::free_bytes: return message_of(context.free_bytes());
      case Call::allocate: return message_of(keep(context.allocate(in.get<std::size_t>())));
      case Call::preamble: return message_of(context.preamble(in.get<Precision>()));
      case Call::build_identity: return message_of(context.build_identity(in.get<Precision>()));
      case Call::build: {
        const BuildJob job = decode_request(in.get<std::string>()).value().builds.at(0);
        return message_of(encode(ProbeReply{.fault = {}, .builds = {context.build(job)}}));
      }
      case Call::load: {
        const auto [binary, precision] = in.get_each<std::string, Precision>();
        return message_of(keep(context.load(binary, precision)));
      }
      case Call::rejected_options: return message_of(context.rejected_options());
      case Call::options_for: return message_of(context.options_for(in.get<Precision>()));
      case Call::float_claims: return message_of(context.float_claims());
      case Call::find_kernel: return find_kernel(context, in);
      case Call::create_queue: return message_of(keep(context.create_queue()));
      case Call::wait_on_host: context.wait_on_host(next<NativeEvent>(in)); return "";
      case Call::seconds_between: {
        auto* const earlier = next<NativeEvent>(in);
        return message_of(context.seconds_between(earlier, next<NativeEvent>(in)));
      }
      default: return on_queue(call, context, next<NativeQueue>(in), in);
    }
  }

 private:
  template <class Native>
  [[nodiscard]] Native* find(ObjectId id) const {
    return id == 0 ? nullptr : static_cast<Native*>(objects_.at(id).get());
  }

  template <class Native>
  Native* next(MessageReader& in) const {
    return find<Native>(in.get<ObjectId>());
  }

  // Transfers wait, since their host memory lasts only as long as the message.
  std::string on_queue(Call call, Context& context, NativeQueue* queue, MessageReader& in) {
    if (call == Call::record) return message_of(keep(context.record(queue)));
    if (call == Call::write) {
      const auto [to, offset, bytes] = in.get_each<ObjectId, std::size_t, std::string>();
      context.write(queue, find<NativeMemory>(to), offset, std::as_bytes(std::span(bytes)));
      context.finish(queue);
    } else if (call == Call::read) {
      const auto [from, offset, size] = in.get_each<ObjectId, std::size_t, std::size_t>();
      std::string bytes(size, '\0');
      context.read(queue, find<NativeMemory>(from), offset,
                   std::as_writable_bytes(std::span(bytes)));
      context.finish(queue);
      return message_of(bytes);
    } else if (call == Call::zero) {
      auto* const memory = next<NativeMemory>(in);
      context.zero(queue, memory, in.get<std::size_t>());
    } else if (call == Call::launch) {
      launch(context, queue, in);
    } else if (call == Call::wait_on_queue) {
      context.wait_on_queue(queue, next<NativeEvent>(in));
    } else {
      context.finish(queue);
      std::fflush(stdout);  // What kernels have printed.
    }
    return "";
  }

  std::string partition(Context& context, MessageReader& in) {
    const auto [kind, units] = in.get_each<Partition::Kind, std::vector<unsigned>>();
    std::vector<std::array<std::uint64_t, 2>> parts;
    for (const Context::Part& part : context.partition({kind, units}))
      parts.push_back({part.compute_units, keep(part.context)});
    return message_of(parts);
  }

  std::string find_kernel(Context& context, MessageReader& in) {
    const auto [module, name] = in.get_each<ObjectId, std::string>();
    const LoadedKernel kernel =
        context.find_kernel(std::static_pointer_cast<NativeModule>(objects_.at(module)), name);
    return message_of(keep(kernel.handle), kernel.parameter_bytes.has_value(),
                      kernel.parameter_bytes.value_or(std::vector<std::size_t>()),
                      kernel.max_group_size, kernel.required_group);
  }

  void launch(Context& context, NativeQueue* queue, MessageReader& in) const {
    const auto [kernel, shape, values, local_bytes, buffers] =
        in.get_each<ObjectId, LaunchShape, std::vector<std::string>, std::vector<std::size_t>,
                    std::vector<ObjectId>>();
    std::vector<LaunchArgument> arguments(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      arguments[i] = {std::as_bytes(std::span(values[i])), local_bytes[i],
                      find<NativeMemory>(buffers[i])};
    context.launch(queue, find<NativeKernel>(kernel), shape, arguments);
  }

  std::map<ObjectId, std::shared_ptr<void>> objects_;
  ObjectId last_id_ = 0;
};

}  // namespace

void serve_context(const FoundDevice& device, int socket) {
  // Otherwise a linker that the driver starts would keep the socket open after a crash.
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  Channel channel(socket);
  // Never destroyed, since the process ends at once.
  static auto* const server = new ContextServer;
  channel.send(reply_to([&] { return message_of(server->keep(open_in_process(device))); }));
  while (auto message = channel.receive()) {
    MessageReader in(std::move(*message));
    const auto call = in.get<Call>();
    if (call == Call::release) {
      server->release(in.get<ObjectId>());
    } else {
      channel.send(reply_to([&] { return server->carry_out(call, in); }));
    }
  }
}

}  // namespace kernwell::detail
