// What bindgen reads: ODE's own headers, and the shim's functions.

#include <ode/ode.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Installs the shim's handlers and initialises ODE, the first time that it is called.
    Returns whether ODE is ready. Call it before anything else. */
int ode_shim_initialize(void);

/** The first failure on this thread since the last call, or null if there was none.
    The text lasts until the thread's next failure. */
const char *ode_shim_take_failure(void);

#define GUARDED(result, name, parameters, arguments) result ode_guarded_##name parameters;
#include "functions.h"
#undef GUARDED

#ifdef __cplusplus
}
#endif
