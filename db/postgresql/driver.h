/* The PostgreSQL driver, as the store sees it. */
#pragma once

#include "base/parts.h"
#include "db/driver.h"

ONLY_IN_NET extern const Driver postgresql_driver;
