/* The URLs of stacks and resources, and the links to them in replies. */
#pragma once

#include "api/exchange.h"

/* Appends a slash and the escaped segment. */
void url_append(GString *url, const char *segment);
char *url_of_stack(const Exchange *exchange, const Value *name, const Value *uuid);
char *url_of_resource(const char *stack_url, const Value *name);
Value *link_to(const char *relation, const char *url);
