#include "tests/support/graphs.h"
