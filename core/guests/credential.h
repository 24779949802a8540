/* A guest's credential for one resource. The secret is stored in that resource's row, and is
 * deleted with it. A token is the row's id and the secret. */
#pragma once

#include "core/host/resource_call.h"
#include "db/store.h"

G_BEGIN_DECLS

typedef enum { URL_SIGNAL, URL_WAIT_CONDITION, URL_RESOURCE } UrlKind;

/* In a step. Gives the resource a new secret, in place of any other. Fails without a signal URL. */
bool credential_issue(HearthCall *call);
/* These need an issued credential. A result that contains the secret is marked secret. */
Value *credential_token(const HearthCall *call);
/* The address that takes the token in X-Auth-Token. */
Value *credential_endpoint(const HearthCall *call);
/* A URL with the token in its query. */
Value *credential_url(const HearthCall *call, UrlKind kind);
/* The settings of os-collect-config's collector "cfn". */
Value *credential_for_polling(const HearthCall *call);

/* These two check only the syntax. */
bool credential_is_token(const char *text); /* nullable */
static inline bool is_cfn_signal_path(const char *path) {
  return g_str_has_prefix(path, "/v1/signal/arn:") ||
         g_str_has_prefix(path, "/v1/waitcondition/arn:");
}

/* Each fills `row` only if the credential is valid for that resource; it stays zero otherwise. */
/* `path` is the request's, unescaped. */
bool credential_check_token(Store *store, const char *token, const char *path, ResourceRow *row,
                            GError **error);
/* A GET that is signed as in version 2 of AWS's scheme. `query` maps names to strings. */
bool credential_check_signature(Store *store, const Value *query, ResourceRow *row, GError **error);

G_END_DECLS
