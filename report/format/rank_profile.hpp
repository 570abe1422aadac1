// The part of a rank's report that says what it did.
#pragma once

#include "report/format/schema/sites.hpp"
