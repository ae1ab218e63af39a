// ODE prints and ends the process when it meets an error, also if its handler returns. Here the
// handler throws instead, and each call catches. No exception reaches a Rust frame, so this also
// holds in programs built with `panic = "abort"`.

#include "shim.h"

#include <cstdarg>
#include <cstdio>

namespace {

struct Failure {};

thread_local bool failed = false;
thread_local char message[256];

void throw_failure(int, const char *format, va_list arguments) {
    if (!failed) {
        std::vsnprintf(message, sizeof message, format, arguments);
        failed = true;
    }
    throw Failure();
}

void ignore_message(int, const char *, va_list) {}

// Makes the call. If it fails, notes that and returns zero.
template <typename Call> auto guard(Call call) noexcept -> decltype(call()) {
    try {
        return call();
    } catch (...) {
        if (!failed) {
            std::snprintf(message, sizeof message, "an unexpected C++ exception");
            failed = true;
        }
        return decltype(call())();
    }
}

} // namespace

int ode_shim_initialize(void) {
    // Never undone: dCloseODE would pull ODE from under other threads' worlds.
    static const int ready = guard([] {
        dSetErrorHandler(throw_failure);
        dSetDebugHandler(throw_failure);
        dSetMessageHandler(ignore_message);
        return dInitODE2(0);
    });
    return ready;
}

const char *ode_shim_take_failure(void) {
    const char *failure = failed ? message : nullptr;
    failed = false;
    return failure;
}

#define GUARDED(result, name, parameters, arguments) \
    result ode_guarded_##name parameters { return guard([&] { return name arguments; }); }
#include "functions.h"
