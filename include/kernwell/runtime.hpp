#pragma once

// Everything needed to run kernels of one's own; see docs/runtime.md.
#include <kernwell/buffer.hpp>
#include <kernwell/compare.hpp>
#include <kernwell/compare_devices.hpp>
#include <kernwell/device.hpp>
#include <kernwell/error.hpp>
#include <kernwell/launch.hpp>
#include <kernwell/monitor.hpp>
#include <kernwell/program.hpp>
#include <kernwell/queue.hpp>
