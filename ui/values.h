/* Users' values as the text that the page shows, with secrets masked. JavaScript would round large
 * integers and reorder keys, so it is given none of them as JSON. */
#pragma once

#include "base/value.h"

/* A list of {name, text, secret}, for a map's entries. */
Value *entries_as_text(const Value *map);
/* {name, replaces, lines}, for a map of `before`, `after`, and `name` or `property`. Each line
 * starts with "+", "-" or a blank; "@" stands for unchanged lines that are left out. */
Value *change_as_lines(const Value *change);
