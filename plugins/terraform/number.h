/* To a provider a number is a decimal of any length, so 0.1 is not the double that is nearest to
 * it. A number travels as an integer, as a double that equals it exactly, or else as text. Here a
 * double stands for the shortest decimal that reads back as it, as it does in a state file. */
#pragma once

#include "plugins/terraform/object.h"

/* NULL for what is no finite number. Text is taken as it is. */
char *number_text(Object number);
bool numbers_equal(Object a, Object b);
/* Text in place of a double that is only near to its decimal. Anything else stays. */
Object number_to_wire(Zone *zone, Object number);
/* A double in place of text with a fraction, if that loses no digit. Anything else stays. */
Object number_from_wire(Object number);
