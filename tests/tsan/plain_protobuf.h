#pragma once

// Where protobuf's headers notice TSan they add a member to each message, which the messages that
// the prebuilt libonnx makes do not have.
#include <absl/base/config.h>
#undef ABSL_HAVE_THREAD_SANITIZER
