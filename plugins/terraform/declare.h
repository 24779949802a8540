/* Translates a provider's schema to hearth's, for validating templates and for help. */
#pragma once

#include "plugins/terraform/provider.h"

/* The property that holds the provider's settings. Terraform reserves the name too. */
#define SETTINGS_PROPERTY "provider"

char *declare_schema(const Type *type);
char *declare_summary(const Type *type);
