#pragma once

#include "api/child.h"

ChildMain routes_answer;
